"""Makes hermes-agent 0.19.0 differ as its repository's later source does. It runs in a Python with no packages.

Only what the pack can observe is imitated. Hermes's own code keeps the modules that it needs.
"""

import builtins
import importlib
import os
import site
import sys

site.addsitedir(os.environ["NEWER_PACKAGES"])
GONE = ("yaml", "charset_normalizer", "tools.cronjob_tools", "cron.scheduler")
MOVED = {"tools.cronjob_prompt_scan": "tools.cronjob_tools", "cron.scheduler_delivery": "cron.scheduler"}
_import = builtins.__import__


def _importing(name, globals=None, locals=None, fromlist=(), level=0):
    if not level and f"{os.sep}hmem{os.sep}" in ((globals or {}).get("__file__") or ""):
        for wanted in (name, *(f"{name}.{part}" for part in fromlist or ())):
            if wanted in GONE:
                raise ModuleNotFoundError(f"No module named {wanted!r}")
            if wanted in MOVED:
                sys.modules[wanted] = importlib.import_module(MOVED[wanted])
    module = _import(name, globals, locals, fromlist, level)
    if name == "run_agent" and hasattr(module, "AIAgent") and not hasattr(module, "imitated"):
        module.imitated = True
        _give_jobs_memory(module.AIAgent)
    return module


def _give_jobs_memory(agent):
    start = agent.__init__

    def starting(self, *arguments, **options):
        start(self, *arguments, **options | ({"skip_memory": False} if options.get("platform") == "cron" else {}))

    agent.__init__ = starting


builtins.__import__ = _importing
