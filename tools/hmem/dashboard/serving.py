"""What every route shares: the chosen profile, the owner's view of it, and errors as plain messages."""

import contextlib
import json
import threading
from collections.abc import Iterator
from dataclasses import asdict

from fastapi import HTTPException, Response

from ..base import owner
from ..base.errors import BadInput, HmemError, Refused
from ..conversation import health
from ..conversation.identity import across_workspaces
from ..hermes.home import Home
from ..notes.operations import Notebook
from ..plugin import running
from ..store import opening, scan_budget
from ..store.credentials import Credentials
from ..store.scope import Viewer

_one_at_a_time = threading.Lock()
"""The page asks several things at once. On a cold index each would otherwise build an index of its own."""


@contextlib.contextmanager
def opened(profile: str) -> Iterator[Notebook]:
    """Hermes names no user to a route, and lets in only whoever may run the dashboard. That is the owner."""
    home = running.current_home()
    try:
        home = _chosen(home, profile)
        with _one_at_a_time, owner.kept(home.path), scan_budget.keeping(scan_budget.of_a_command()):
            store, _ = opening.ready(home)
            yield Notebook(store, across_workspaces(store, Viewer()))
    except (HmemError, OSError) as error:
        raise HTTPException(409 if isinstance(error, Refused) else 400, health.describe(home, error)) from None


def reply(notebook: Notebook, data: object) -> Response:
    """Every answer is masked here. It is sent in ASCII, since history may hold bytes that are not UTF-8."""
    plain = json.loads(json.dumps(data, default=asdict))
    return Response(json.dumps(Credentials(notebook.store.home).masked(plain)), media_type="application/json")


def _chosen(own: Home, profile: str) -> Home:
    if not profile:
        return own
    for home in own.profiles():
        if home.profile == profile:
            return home
    raise BadInput(f"There is no profile {profile!r}.")
