"""Who is talking and where, as a `Viewer`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from ..base.errors import Refused
from ..hermes import cron, people
from ..hermes.home import Home
from ..hermes.record import Session
from ..store import catalog, workspaces
from ..store.folder import Store
from ..store.scope import OWNER, Viewer
from ..store.settings import read_settings
from ..tasks import schedule

CRON = "cron"
LOCAL_PLATFORMS = ("", "cli", "tui", "desktop", "acp", "local", "oneshot")
UNATTENDED = {CRON: "a scheduled job", "subagent": "a subagent", "tool": "another program's call"}
AUDIENCE_VARIABLE, SPEAKER_VARIABLE = "HMEM_AUDIENCE", "HMEM_SPEAKER"
"""Set for a command in the agent's terminal; see `plugin.gateway`."""
NOBODY = "unknown"


@dataclass(frozen=True)
class Caller:
    platform: str = "cli"
    user: str = ""
    chat: str = ""
    """The chat's id; where a platform has neither chats nor users, the session's key or id."""
    chat_type: str = ""
    thread: str = ""
    user_name: str = field(default="", compare=False)
    session: str = field(default="", compare=False)
    """The conversation in which a command was given, for the commands that need it."""

    @classmethod
    def from_session(cls, variables: Mapping[str, str]) -> "Caller":
        """From the HERMES_SESSION_* variables that Hermes gives to the agent's terminal."""
        platform, user, chat, thread, key, session = (
            variables.get(f"HERMES_SESSION_{name}", "")
            for name in ("PLATFORM", "USER_ID", "CHAT_ID", "THREAD_ID", "KEY", "ID")
        )
        # A process that has once run a job keeps HERMES_CRON_SESSION, so that alone says little.
        unattended = variables.get("HERMES_CRON_SESSION") and not variables.get("HERMES_INTERACTIVE")
        if session and platform in ("", CRON) and (cron.SESSION.fullmatch(session) or unattended):
            return cls(CRON, chat=session)
        parts = key.split(":")
        if parts[:1] + parts[2:3] == ["agent", platform] and len(parts) > 3:
            return cls(platform, user, chat, parts[3], thread, variables.get("HERMES_SESSION_USER_NAME", ""))
        return cls(platform, user, chat if user else key or chat, "", thread)

    @property
    def is_local(self) -> bool:
        """Newer releases name the user at the terminal by their account on this machine."""
        account = f"uid:{os.getuid()}" if hasattr(os, "getuid") else self.user.startswith("sid:") and self.user
        return self.platform in LOCAL_PLATFORMS and self.user in ("", account)

    @property
    def is_alone(self) -> bool:
        """Whether nobody but this user reads the replies."""
        # Hermes calls Slack's group messages "dm" too; only the channel's id tells them apart.
        several = self.platform == "slack" and self.chat.startswith(("C", "G"))
        return bool(self.user) and self.chat_type in ("", "dm") and not several

    @property
    def is_in_group(self) -> bool:
        return bool(self.user) and not (self.is_local or self.is_alone)

    @property
    def speaker(self) -> str:
        """The name of a member of a group. In private nobody needs one."""
        return " ".join((self.user_name or self.user).split()) if self.is_in_group else ""

    @property
    def name(self) -> str:
        """For the record of who approved something."""
        return "the command line" if self.is_local else _joined(self.platform, self.user)


def across_workspaces(store: Store, viewer: Viewer) -> Viewer:
    """The same audience in all its workspaces at once. For a person who reviews, never for the agent."""
    return workspaces.everywhere(viewer, [card.scope for card in catalog.cards(store, None)])


def audience_of(home: Home, caller: Caller) -> str:
    if caller.platform == CRON:
        caller = _maker(home, caller.chat)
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
    if caller.platform in LOCAL_PLATFORMS and caller.user == f"uid:{home.path.stat().st_uid}":
        return True
    if owners := read_settings(home.ours / "config.yaml").owners:
        return f"{caller.platform}:{caller.user}".removesuffix(":") in map(str, owners)
    return bool(caller.user) and people.first_user(home, caller.platform) == caller.user


def viewer_of(home: Home, caller: Caller, folder: Path | None) -> Viewer:
    return replace(workspaces.viewer(home, audience_of(home, caller), folder), speaker=caller.speaker)


def past_viewer(home: Home, session: Session) -> Viewer:
    """Whose conversation a session in Hermes's record is. Refuses one that was nobody's."""
    if what := UNATTENDED.get("subagent" if '"_delegate_from"' in session.model_config else session.source):
        raise Refused(f"it is {what}")
    if not session.source:
        raise Refused("Hermes did not note where it took place")
    # An account's number means nothing on another machine.
    is_account = session.source in LOCAL_PLATFORMS and session.user_id.startswith(("uid:", "sid:"))
    facts = {
        "PLATFORM": session.source,
        "USER_ID": "" if is_account else session.user_id,
        "CHAT_ID": session.chat_id,
        "THREAD_ID": session.thread_id,
        "KEY": session.session_key,
    }
    caller = Caller.from_session({f"HERMES_SESSION_{name}": value for name, value in facts.items()})
    try:
        audience = audience_of(home, replace(caller, chat_type=session.chat_type or caller.chat_type))
    except Refused:
        raise Refused(f"Hermes did not note who was talking on {caller.platform}") from None
    if session.git_repo_root and not Path(session.git_repo_root).is_dir():
        return workspaces.former(home, audience, Path(session.git_repo_root))
    folder = session.git_repo_root or session.cwd
    viewer = workspaces.viewer(home, audience, Path(folder) if folder else None)
    workspaces.record(home, viewer)
    return viewer


def terminal_viewer(home: Home) -> Viewer:
    """Whoever runs `hmem`: the owner, unless it is the agent working for someone else."""
    audience = os.environ.get(AUDIENCE_VARIABLE) or audience_of(home, Caller.from_session(os.environ))
    if audience == NOBODY:
        raise Refused("hmem cannot tell whom the agent is working for. Run `hmem status` in your own terminal.")
    try:
        viewer = workspaces.viewer(home, audience, Path.cwd())
    except FileNotFoundError:
        viewer = Viewer(audience)
    return replace(viewer, speaker=os.environ.get(SPEAKER_VARIABLE, "")) if audience.startswith("chat:") else viewer


def is_agent_terminal() -> bool:
    return any(os.environ.get(name) for name in (AUDIENCE_VARIABLE, "HERMES_SESSION_ID", "HERMES_SESSION_KEY"))


def _maker(home: Home, session: str) -> Caller:
    """Whoever made the job that this session runs. Where that is unknown, nobody whose notes are private."""
    named = (found[1] for one in people.ancestors(home, session) if (found := cron.SESSION.fullmatch(one)))
    job_id = next(named, "")
    job = next((job for job in cron.jobs(home) if job.get("id") == job_id), {})
    origin = job["origin"] if isinstance(job.get("origin"), dict) else {}
    platform, user, chat, kind, thread = (
        str(origin.get(key) or "") for key in ("platform", "user_id", "chat_id", "chat_type", "thread_id")
    )
    if platform in LOCAL_PLATFORMS and platform:
        return Caller(platform, user, chat)
    if platform and platform != CRON and chat:
        # A job made in a group reports there, so a chat counts as direct only on evidence.
        user = user or (chat if chat in people.allowed(home, platform) else "")
        kind = kind or people.chat_type(home, platform, chat) or ("dm" if chat == user else "group" if user else "")
        return Caller(platform, user, chat, kind, thread)
    if any(job.get("script") == spec.script for spec in schedule.SPECS) or not _has_guests(home):
        return Caller()
    return Caller(CRON, chat=job_id or session or NOBODY, chat_type="group")


def _has_guests(home: Home) -> bool:
    owners = {str(owner).partition(":")[2] for owner in read_settings(home.ours / "config.yaml").owners}

    def is_guest(platform: str, user: str) -> bool:
        if platform == "gateway" and user in owners:
            return False
        return (bool(user) or platform in ("api_server", "webhook")) and not is_owner(home, Caller(platform, user))

    guest_notes = (Store.open(home).folder / "people").is_dir()
    return guest_notes or people.is_open_to_all(home) or any(is_guest(*person) for person in people.known(home))


def _joined(*parts: str) -> str:
    """No id can pose as another by holding a colon or a space."""
    return ":".join(quote(part, safe="@+") for part in parts if part)
