"""The trials' driver, forked for each conversation, so that Hermes is imported once and each still starts clean."""

import contextlib
import gc
import importlib
import os
import runpy
import select
from pathlib import Path

PRELOADED = [
    "run_agent",
    "openai.resources",
    "httpcore",
    "hermes_state",
    "hermes_cli.models",
    "hermes_cli.nous_subscription",
    "agent.agent_init",
    "agent.agent_runtime_helpers",
    "agent.anthropic_adapter",
    "agent.chat_completion_helpers",
    "agent.conversation_loop",
    "agent.system_prompt",
    "agent.tool_executor",
    "agent.transports.chat_completions",
    "agent.lsp.manager",
]

if __name__ == "__main__":
    driver = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "bench" / "trials" / "driver.py"))
    requests, answers = driver["claim_pipes"]()

    for module in PRELOADED:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    # Otherwise each child's collections touch, and so copy, every page.
    gc.freeze()

    while True:
        # A request means that the next home is staged, with or without our plugin.
        select.select([requests], [], [])
        if not os.fork():
            importlib.import_module("hermes_cli.plugins").discover_plugins(force=True)
            driver["serve"](requests, answers)
            os._exit(0)
        # At the end of input the child fails to read an opening line.
        if os.wait()[1]:
            break
