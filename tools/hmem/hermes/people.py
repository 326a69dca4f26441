"""Who talks to a home, as far as Hermes's settings and its session database say."""

import contextlib
import os
import sqlite3

from ..base import state
from ..base.sqlite import read_only
from ..base.state import State
from . import envfile
from .home import Home, find_home

ALLOWED, EVERYONE = "_ALLOWED_USERS", "_ALLOW_ALL_USERS"
_ANCESTORS = """
WITH RECURSIVE line(id) AS (VALUES (?) UNION SELECT parent_session_id FROM sessions JOIN line USING (id))
SELECT id FROM line WHERE id IS NOT NULL
"""
_CHAT_TYPE = """
SELECT chat_type FROM sessions WHERE source = ? AND chat_id = ? AND chat_type != '' ORDER BY started_at DESC LIMIT 1
"""


def allowed(home: Home, platform: str) -> set[str]:
    variables = _variables(home)
    names = (f"{'QQ' if platform == 'qqbot' else platform.upper()}{ALLOWED}", f"GATEWAY{ALLOWED}")
    return {user for name in names for user in _listed(variables.get(name, ""))}


def first_user(home: Home, platform: str) -> str:
    """Whoever was once the only one allowed on the platform, however many have been added since.

    Somebody new who is the only one allowed takes over, as when an id is corrected. One who was added never does.
    """
    listed, file = allowed(home, platform), home.ours / State.OWNER_IDS
    held = state.read(file, lambda held: {name: list(map(str, users)) for name, users in held.items()}) or {}
    first, *added = held.get(platform) or [""]
    if len(listed) == 1 and not listed & set(added):
        (first,) = listed
    users = [first, *sorted({*added, *listed} - {first})]
    if first and users != held.get(platform) and home.ours.is_dir():
        with contextlib.suppress(OSError):  # A store that cannot be written can still be read.
            state.write(file, held | {platform: users})
    return first


def is_open_to_all(home: Home) -> bool:
    switches = (value for name, value in _variables(home).items() if name.endswith(EVERYONE))
    return any(value.strip().lower() in ("true", "1", "yes") for value in switches)


def known(home: Home) -> set[tuple[str, str]]:
    """The platform and id of everyone who is allowed in or has had a conversation. `gateway` is any platform."""
    lists = {name.removesuffix(ALLOWED): value for name, value in _variables(home).items() if name.endswith(ALLOWED)}
    found = {("qqbot" if name == "QQ" else name.lower(), user) for name in lists for user in _listed(lists[name])}
    talked = _rows(home, "SELECT DISTINCT source, coalesce(user_id, '') FROM sessions")
    return found | {(platform, user) for platform, user in talked}


def chat_type(home: Home, platform: str, chat: str) -> str:
    """Such as `dm` or `group`; empty if Hermes has no record."""
    return next((row[0] for row in _rows(home, _CHAT_TYPE, platform, chat)), "")


def ancestors(home: Home, session: str) -> list[str]:
    """The session, then those that it continues or works for."""
    return [row[0] for row in _rows(home, _ANCESTORS, session)] or [session]


def _variables(home: Home) -> dict[str, str]:
    # A gateway that serves several profiles has only its own profile's variables in the environment.
    return (dict(os.environ) if find_home().path == home.path else {}) | envfile.read(home)


def _listed(value: str) -> set[str]:
    return {user.strip() for user in value.split(",")} - {""}


def _rows(home: Home, query: str, *values: str) -> list[tuple[str, ...]]:
    """None from a database that is missing, or too old to have the columns."""
    with contextlib.suppress(sqlite3.Error), read_only(home.path / "state.db") as database:
        return [tuple(map(str, row)) for row in database.execute(query, values)]
    return []
