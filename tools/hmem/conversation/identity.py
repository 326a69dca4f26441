"""Who is talking and where, as a `Viewer`."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ..base.errors import Refused
from ..host import envfile
from ..host.home import Home, find_home
from ..store import catalog
from ..store.folder import Store
from ..store.note import slug
from ..store.scope import OWNER, Viewer
from ..store.settings import read_settings

LOCAL_PLATFORMS = ("", "cli", "tui", "desktop", "acp", "local", "cron")
AUDIENCE_VARIABLE = "HMEM_AUDIENCE"
"""Set for a command in the agent's terminal; see `provider.gateway`."""
NOBODY = "unknown"


@dataclass(frozen=True)
class Caller:
    platform: str = "cli"
    user: str = ""
    chat: str = ""
    """The chat's id; where a platform has neither chats nor users, the session's key."""
    chat_type: str = ""
    thread: str = ""

    @classmethod
    def from_session(cls, variables: Mapping[str, str]) -> "Caller":
        """From the HERMES_SESSION_* variables that Hermes gives to the agent's terminal."""
        platform, user, chat, thread, key = (
            variables.get(f"HERMES_SESSION_{name}", "")
            for name in ("PLATFORM", "USER_ID", "CHAT_ID", "THREAD_ID", "KEY")
        )
        parts = key.split(":")
        if parts[:1] + parts[2:3] == ["agent", platform] and len(parts) > 3:
            return cls(platform, user, chat, parts[3], thread)
        return cls(platform, user, chat if user else key or chat, "", thread)

    @property
    def is_local(self) -> bool:
        return self.platform in LOCAL_PLATFORMS and not self.user

    @property
    def is_alone(self) -> bool:
        """Whether nobody but this user reads the replies."""
        # Hermes calls Slack's group messages "dm" too; only the channel's id tells them apart.
        several = self.platform == "slack" and self.chat.startswith(("C", "G"))
        return bool(self.user) and self.chat_type in ("", "dm") and not several

    @property
    def name(self) -> str:
        """For the record of who approved something."""
        return "the command line" if self.is_local else _joined(self.platform, self.user)


@dataclass(frozen=True)
class _Reviewer(Viewer):
    elsewhere: tuple[str, ...] = ()

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*super().scopes, *self.elsewhere)))


def across_workspaces(store: Store, viewer: Viewer) -> Viewer:
    """The same audience in all its workspaces at once. For a person who reviews, never for the agent."""
    prefix = Viewer(viewer.audience, "").local_scope
    scopes = {card.scope for card in catalog.cards(store, None) if card.scope.startswith(prefix)}
    return _Reviewer(viewer.audience, viewer.workspace, tuple(sorted(scopes)))


def audience_of(home: Home, caller: Caller) -> str:
    if caller.is_local:
        return OWNER
    if caller.is_alone:
        return OWNER if is_owner(home, caller) else f"user:{_joined(caller.platform, caller.user)}"
    if not caller.user and not caller.chat_type and is_owner(home, caller):
        return OWNER
    if not caller.chat and not caller.thread:
        raise Refused(f"Hermes did not say who is talking on {caller.platform}, so no memory is used.")
    return f"chat:{_joined(caller.platform, caller.chat, caller.thread)}"


def is_owner(home: Home, caller: Caller) -> bool:
    """Whether this person is the owner, even in a group, where the owner's notes stay out of sight."""
    if caller.is_local:
        return True
    if owners := read_settings(home.path / "hmem" / "config.yaml").owners:
        return f"{caller.platform}:{caller.user}".removesuffix(":") in map(str, owners)
    return bool(caller.user) and _allowed_users(home, caller.platform) == {caller.user}


def viewer_of(home: Home, caller: Caller, folder: Path | None) -> Viewer:
    return Viewer(audience_of(home, caller), workspace_of(folder) if folder else None)


def terminal_viewer(home: Home) -> Viewer:
    """Whoever runs `hmem`: the owner, unless it is the agent working for someone else."""
    audience = os.environ.get(AUDIENCE_VARIABLE) or audience_of(home, Caller.from_session(os.environ))
    if audience == NOBODY:
        raise Refused("hmem cannot tell whom the agent is working for. Run `hmem status` in your own terminal.")
    try:
        return Viewer(audience, workspace_of(Path.cwd()))
    except FileNotFoundError:
        return Viewer(audience)


def is_agent_terminal() -> bool:
    return any(os.environ.get(name) for name in (AUDIENCE_VARIABLE, "HERMES_SESSION_ID", "HERMES_SESSION_KEY"))


def workspace_of(folder: Path) -> str | None:
    """The repository around the folder, named after its main checkout so that worktrees share it."""
    folder = folder.resolve()
    # A repository of dotfiles in the home folder is not a project.
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (Path.home raises where there is none)
    for root in (folder, *folder.parents):
        if root != home and os.path.exists(root / ".git"):  # noqa: PTH110 (Path.exists raises on a private folder)
            common = _common_directory(root / ".git")
            name = common.parent.name if common.name == ".git" else common.stem
            return f"{slug(name)[:30]}-{hashlib.sha256(os.fsencode(os.path.normcase(common))).hexdigest()[:8]}"
    return None


def _common_directory(git: Path) -> Path:
    if git.is_file():
        git = git.parent / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    if (git / "commondir").is_file():
        git /= os.fsdecode((git / "commondir").read_bytes()).strip()
    return git.resolve()


def _allowed_users(home: Home, platform: str) -> set[str]:
    # A gateway that serves several profiles has only its own profile's variables in the environment.
    inherited = dict(os.environ) if find_home().path == home.path else {}
    variables = inherited | envfile.read(home)
    names = (f"{'QQ' if platform == 'qqbot' else platform.upper()}_ALLOWED_USERS", "GATEWAY_ALLOWED_USERS")
    return {user.strip() for name in names for user in variables.get(name, "").split(",")} - {""}


def _joined(*parts: str) -> str:
    """No id can pose as another by holding a colon or a space."""
    return ":".join(quote(part, safe="@+") for part in parts if part)
