"""A conversation with the real agent. Runs as a script in Hermes's own Python, which cannot import the rest of us.

It reads a JSON object a line and answers each with one: first the endpoint, then the user's turns, then `{}` to end.
"""

import json
import os
from typing import Any, TextIO

TOOLSETS = ["memory", "skills", "terminal", "file", "session_search"]
MODEL_CALLS_A_TURN = 40


def claim_pipes() -> tuple[TextIO, TextIO]:
    """Keep standard input and output for ourselves, since Hermes and its commands use both."""
    pipes = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def serve(requests: TextIO, answers: TextIO) -> None:
    def answer(**fields: Any) -> None:
        print(json.dumps(fields, default=str), file=answers, flush=True)

    opening = json.loads(requests.readline())
    os.chdir(opening["directory"])

    from hermes_state import SessionDB
    from run_agent import AIAgent

    agent = AIAgent(
        **opening["endpoint"],
        provider="custom",
        enabled_toolsets=TOOLSETS,
        max_iterations=MODEL_CALLS_A_TURN,
        quiet_mode=True,
        platform="cli",
        session_db=SessionDB(),
    )
    answer()
    messages: list[dict[str, Any]] = []
    while request := json.loads(requests.readline() or "{}"):
        result = agent.run_conversation(request["says"], conversation_history=messages)
        messages = result.get("messages") or messages
        answer(messages=messages, reply=result.get("final_response") or "", error=result.get("error"))
    agent.shutdown_memory_provider(messages)
    agent.close()
    answer()


if __name__ == "__main__":
    serve(*claim_pipes())
