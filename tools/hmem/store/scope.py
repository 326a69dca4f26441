"""Who may see a note.

A note's scope is `shared` (everyone who talks to this profile, like Hermes's own two files), `global` (the owner),
`workspace:ID` (the owner, there), or an audience such as `user:telegram:42` or `chat:slack:C1`, alone or followed by
` workspace:ID`.
"""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

SHARED = "shared"
OWNER = "global"
SCOPE = re.compile(r"(?:workspace|user|chat):")


@dataclass(frozen=True)
class Viewer:
    audience: str = OWNER
    workspace: str | None = None
    also: tuple[str, ...] = field(default=(), kw_only=True)
    """Other workspaces in which it stands too, such as those of the repository's clones."""
    repository: Path | None = field(default=None, compare=False, kw_only=True)
    speaker: str = field(default="", compare=False, kw_only=True)
    """In a group, the name of the member who is talking. "The user" in what is kept means this member."""

    @property
    def is_owner(self) -> bool:
        return self.audience == OWNER

    @property
    def local_scope(self) -> str:
        """The narrowest scope: this audience, in this workspace if there is one."""
        if self.workspace is None:
            return self.audience
        place = f"workspace:{self.workspace}"
        return place if self.is_owner else f"{self.audience} {place}"

    @property
    def scopes(self) -> tuple[str, ...]:
        """All that this viewer may read."""
        elsewhere = (Viewer(self.audience, name).local_scope for name in self.also)
        return tuple(dict.fromkeys((SHARED, self.audience, *elsewhere, self.local_scope)))

    @property
    def folder(self) -> str:
        """Anyone but the owner writes under a folder of their own, so that a taken name gives nothing away."""
        name = "-".join(re.findall(r"[a-z0-9]+", self.audience.lower()))[:60]
        return "" if self.is_owner else f"people/{name}-{hashlib.sha256(self.audience.encode()).hexdigest()[:6]}"

    def may_change(self, scope: str) -> bool:
        return scope in self.scopes and (self.is_owner or scope != SHARED)
