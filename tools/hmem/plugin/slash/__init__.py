"""What each verb of /hmem does, and its answer in plain text. A person types these; the model cannot."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...base.errors import BadInput
from ...base.shell import printable
from ...conversation.identity import Caller
from ...notes.operations import Notebook
from ...store import scan_budget
from ...store.credentials import shown_in
from . import approving, finding, forgetting, keeping, privacy, secret, showing
from .call import SlashCall


class Verb(NamedTuple):
    run: Callable[[SlashCall], str]
    usage: str = ""
    flags: tuple[str, ...] = ()


VERBS = {
    "show": Verb(showing.show, "[SUBJECT]"),
    "why": Verb(keeping.why),
    "search": Verb(finding.search_notes, "WORDS"),
    "read": Verb(finding.read, "NAME"),
    "remember": Verb(keeping.keep_fact, "[--explicit] [--global] TEXT", ("explicit", "global")),
    "correct": Verb(keeping.correct, "ID NEW WORDING"),
    "forget": Verb(forgetting.forget_text, "[--yes] TEXT", ("yes", "take")),
    "secret": Verb(secret.decide, "[keep NAME | allow NAME]"),
    "undo": Verb(keeping.undo_change, "[ID]"),
    "off": Verb(privacy.turn_off),
    "on": Verb(privacy.turn_on),
    "tidy": Verb(keeping.tidy_memory, "[--apply]", ("apply",)),
    "tasks": Verb(keeping.list_tasks),
    "review": Verb(approving.waiting, "[NUMBER TO START AT]"),
    "approve": Verb(partial(approving.decide, approve=True), "ID [DIGEST] ..., or --from SOURCE", ("from",)),
    "reject": Verb(partial(approving.decide, approve=False), "ID ..., or --from SOURCE", ("from",)),
    "recent": Verb(finding.recent_notes, "[7d]"),
    "context": Verb(finding.context, "NAME"),
    "projects": Verb(finding.projects),
    "status": Verb(keeping.status),
}
USAGE = "\n".join(
    [
        *(f"/hmem {name} {verb.usage}".strip() for name, verb in VERBS.items()),
        "Put --project NAME after the verb to use another project.",
    ]
)
# A phone's keyboard turns two hyphens into a dash.
_OPTION = re.compile(r"(?:--|—)(?:project[ =](?P<project>\S+)|(?P<flag>[A-Za-z][\w-]*)(?P<value>=\S*)?)(?:\s+|$)")
_END_OF_OPTIONS = re.compile(r"^(?:--|—)\s+")


def answer(notebook: Notebook, caller: Caller, line: str) -> str:
    name, words = [*line.split(None, 1), "", ""][:2]
    if not (verb := VERBS.get(name.lower())):
        return USAGE
    flags = set()
    while option := _OPTION.match(words):
        if option["project"]:
            notebook = notebook.at(option["project"])
        elif option["flag"] in verb.flags and not option["value"]:
            flags.add(option["flag"])
        else:
            raise BadInput(
                f"Nothing was done: there is no option --{option['flag']} in /hmem {name} {verb.usage}".strip()
                + ". If your text starts with dashes, put -- and a space before it."
            )
        words = words[option.end() :]
    with scan_budget.keeping(scan_budget.of_a_command()):
        reply = verb.run(SlashCall(notebook, caller, _END_OF_OPTIONS.sub("", words).strip(), frozenset(flags)))
    return printable(shown_in(notebook.store.home, reply))
