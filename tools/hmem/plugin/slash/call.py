"""One /hmem command, and the size of its answer."""

from dataclasses import dataclass

from ...base.errors import BadInput
from ...conversation.identity import Caller, across_workspaces
from ...notes.operations import Notebook
from ...store.scope import Viewer

LONGEST_ANSWER = 3500
"""A chat message holds about 4,000 characters."""


@dataclass(frozen=True)
class SlashCall:
    notebook: Notebook
    caller: Caller
    words: str
    flags: frozenset[str]

    @property
    def reviewer(self) -> Viewer:
        return across_workspaces(self.notebook.store, self.notebook.viewer)

    def needs(self, what: str) -> str:
        if not self.words:
            raise BadInput(f"Give {what}. /hmem alone lists the verbs.")
        return self.words


def command_for(request: SlashCall, verb: str) -> str:
    project = request.notebook.store.project
    return f"/hmem {verb} --project {project}" if project else f"/hmem {verb}"


def fitted(lines: list[str], omitted: int = 0) -> str:
    """As many whole lines as a message holds, and always the first."""
    count = len(lines)
    while count > 1 and sum(map(len, lines[:count])) + count > LONGEST_ANSWER:
        count -= 1
    omitted += len(lines) - count
    return "\n".join(lines[:count]) + (f"\n… and {omitted} more." if omitted else "")
