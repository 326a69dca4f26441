"""The routes of the Memory tab. Those that take stored text take it in a body, which reaches no access log."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Response

from ..conversation import showing
from ..forgetting import forget
from ..memory import by_hand
from ..memory.by_hand import Done
from ..memory.reading.judging import Verdicts
from ..memory.tidy import report, run
from ..notes import candidates, review
from ..recall import search
from ..setup import checkup
from ..store import undo
from ..store.credentials import Credentials
from ..tasks import loop
from ..tasks.vault import Vault
from . import shown
from .serving import opened, reply

BY = "the dashboard"
MOST_HITS = 30
MOST_LISTED = 50
"""Of findings and of candidates. The rest appear as these are settled."""
Text = Annotated[str, Body(embed=True)]
Count = Annotated[int, Body(embed=True, ge=1)]

router = APIRouter()


@router.get("/prompt")
def prompt(profile: str = "") -> Response:
    with opened(profile) as notebook:
        parts = showing.prompt_parts(notebook)
        return reply(notebook, {"profile": notebook.store.home.profile, "parts": parts})


@router.get("/topics")
def topics(profile: str = "") -> Response:
    with opened(profile) as notebook:
        return reply(notebook, showing.topics(notebook))


@router.post("/topic")
def topic(name: Text, count: Count, profile: str = "") -> Response:
    with opened(profile) as notebook:
        every = showing.filed_under(notebook, name)
        return reply(notebook, {"rows": every[:count], "total": len(every)})


@router.post("/search")
def find(query: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        hits = search.search(notebook.store, notebook.viewer, query, MOST_HITS)
        return reply(notebook, [hit.as_json() for hit in hits])


@router.post("/sheet")
def sheet(path: Text, text: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        return reply(notebook, by_hand.sheet(notebook, path, text))


@router.post("/edit")
def edit(path: Text, text: Text, wording: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        return reply(notebook, by_hand.reword(notebook, path, text, wording, source=BY))


@router.post("/keep")
def keep(path: Text, text: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        return reply(notebook, by_hand.keep_in_prompt(notebook, path, text))


@router.post("/move")
def move(path: Text, text: Text, topic: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        return reply(notebook, by_hand.let_move(notebook, path, text, topic))


@router.post("/mentions")
def mentions(text: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        plan, credentials = forget.plan(notebook.store, notebook.viewer, text), Credentials(notebook.store.home)
        choices = [shown.choice(choice, credentials) for choice in plan.choices]
        return reply(notebook, {"listing": plan.listing, "choices": choices, "warnings": shown.out_of_reach(plan)})


@router.post("/forget")
def forget_chosen(text: Text, listing: Text, take: Annotated[list[int], Body()], profile: str = "") -> Response:
    with opened(profile) as notebook:
        done = forget.forget(notebook.store, notebook.viewer, text, by=BY, listing=listing, take=take)
        return reply(notebook, Done("Erased for good.", None, shown.out_of_reach(done)))


@router.get("/findings")
def findings(profile: str = "") -> Response:
    with opened(profile) as notebook:
        seen = by_hand.fingerprint(notebook.store)
        every = checkup.audit(notebook.store, notebook.viewer).findings
        rows = [finding.as_json() | {"actions": finding.actions} for finding in every[:MOST_LISTED]]
        return reply(notebook, {"seen": seen, "rows": rows, "total": len(every)})


@router.get("/tidy")
def plan_tidy(profile: str = "") -> Response:
    with opened(profile) as notebook:
        seen = by_hand.fingerprint(notebook.store)
        tidy = run.preview(notebook.store, viewer=notebook.viewer)
        return reply(notebook, {"seen": seen, "lines": report.lines(tidy), "steps": len(tidy.steps)})


@router.post("/settle")
def settle(seen: Text, verdicts: Annotated[dict[str, Any] | None, Body()] = None, profile: str = "") -> Response:
    with opened(profile) as notebook:
        return reply(notebook, by_hand.settle(notebook, Verdicts.of(verdicts) if verdicts else None, seen))


@router.get("/waiting")
def waiting(profile: str = "") -> Response:
    with opened(profile) as notebook:
        store, viewer = notebook.store, notebook.viewer
        every = [*review.queue(store, viewer), *candidates.staged_writes(store, viewer)]
        credentials = Credentials(store.home)
        rows = [shown.candidate(item, credentials) for item in every[:MOST_LISTED]]
        return reply(notebook, {"rows": rows, "total": len(every)})


@router.post("/approve")
def approve(id: Text, digest: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        review.approve(notebook.store, notebook.viewer, id, by=BY, shown=digest)
        return reply(notebook, Done("Approved. New conversations have it."))


@router.post("/reject")
def reject(id: Text, profile: str = "") -> Response:
    with opened(profile) as notebook:
        review.reject(notebook.store, notebook.viewer, id, by=BY)
        return reply(notebook, Done("Rejected."))


@router.get("/changes")
def changes(count: Annotated[int, Query(ge=1, le=10_000)], profile: str = "") -> Response:
    with opened(profile) as notebook:
        latest = list(islice(undo.changes(notebook.store, notebook.viewer), count + 1))
        credentials = Credentials(notebook.store.home)
        rows = [shown.change(one, notebook.viewer, credentials, is_undone=undone) for one, undone in latest[:count]]
        return reply(notebook, {"rows": rows, "more": len(latest) > count})


@router.post("/undo")
def undo_change(id: Annotated[str, Body(embed=True, min_length=1)], profile: str = "") -> Response:
    with opened(profile) as notebook:
        done = undo.undo(notebook.store, id, viewer=notebook.viewer)
        return reply(notebook, Done(f"Undid change {done.change.id}.", None, done.warnings))


@router.get("/tasks")
def tasks(profile: str = "") -> Response:
    with opened(profile) as notebook:
        return reply(notebook, loop.status(Vault.open(notebook.store, notebook.viewer)))
