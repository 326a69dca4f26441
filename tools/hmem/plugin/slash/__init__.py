"""What each verb of /hmem does, and its answer in plain text. A person types these; the model cannot."""

import re
from collections.abc import Callable
from functools import partial

from ...base.shell import printable
from ...conversation.identity import Caller
from ...notes.operations import Notebook
from ...store import scan_budget
from . import approving, finding, forgetting, keeping
from .call import SlashCall

USAGE = """\
/hmem search WORDS
/hmem read NAME
/hmem context NAME
/hmem recent [7d]
/hmem remember [--explicit] [--global] TEXT
/hmem forget [--yes] TEXT
/hmem review [NUMBER TO START AT]
/hmem approve ID [DIGEST] ..., or --from SOURCE
/hmem reject ID ..., or --from SOURCE
/hmem tidy [--apply]
/hmem undo [ID]
/hmem projects
/hmem status
Put --project NAME after the verb to use another project."""
_OPTION = re.compile(r"(?:--|—)(?:(explicit|global|yes|from|apply)|project[ =](\S+))(?:\s+|$)")
VERBS: dict[str, Callable[[SlashCall], str]] = {
    "search": finding.search_notes,
    "read": finding.read,
    "context": finding.context,
    "recent": finding.recent_notes,
    "remember": keeping.keep_fact,
    "review": approving.waiting,
    "approve": partial(approving.decide, approve=True),
    "reject": partial(approving.decide, approve=False),
    "forget": forgetting.forget_text,
    "tidy": keeping.tidy_memory,
    "undo": keeping.undo_change,
    "projects": finding.projects,
    "status": keeping.status,
}


def answer(notebook: Notebook, caller: Caller, line: str) -> str:
    verb, words = [*line.split(None, 1), "", ""][:2]
    if verb.lower() not in VERBS:
        return USAGE
    flags = set()
    while option := _OPTION.match(words):
        flags.add(option[1])
        notebook, words = notebook.at(option[2]) if option[2] else notebook, words[option.end() :]
    with scan_budget.keeping(scan_budget.of_a_command()):
        reply = VERBS[verb.lower()](SlashCall(notebook, caller, words.strip(), frozenset(flags)))
    return printable(reply)
