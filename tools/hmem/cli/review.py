"""hmem capture, review, approve and reject."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from ..base.errors import BadInput, HmemError, Refused
from ..base.shell import has_terminal
from ..notes import candidates, review, tiers
from ..store.kinds import REVIEWED_TIERS
from ..store.note import NOTE_LIMIT, Note
from ..store.scope import SHARED
from .common import Call, given_text, project_option, say, standard, text_options

YES = click.option("--yes", is_flag=True, help="The user has said yes to this, in this conversation.")
STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True},
    "facts": {"dim": True},
    "warning": {"fg": "yellow"},
    "added": {"fg": "green"},
    "removed": {"fg": "red"},
    "place": {"fg": "cyan"},
}
KEYS = "[a]pprove  [r]eject  [e]dit  [s]kip  [q]uit "
FROM = click.option("--from", "source", metavar="SOURCE", help="All that wait from this source, such as agent or sync.")


@click.command()
@text_options
@click.option("--tier", type=click.Choice(REVIEWED_TIERS), help="By default a record, or a reference block if longer.")
@click.option("--label", help="A block's name. With a label in use, this proposes a replacement.")
@click.option("--replaces", metavar="ID", help="The approved block or record that this would replace.")
@click.option("--limit", type=click.IntRange(1, NOTE_LIMIT), metavar="N", help="Raise a reference block's limit.")
@click.option("--source", default="command line", help="Where the fact came from, for the reviewer.")
@click.option("--workspace", is_flag=True, help="Keep it to the repository around the current folder.")
@click.option("--shared", is_flag=True, help="For everyone who talks to this profile, like Hermes's own two files.")
@click.option("--again", is_flag=True, help="Reopen it if it was rejected.")
@standard
def capture(call: Call, text: str | None, file: Path | None, workspace: bool, shared: bool, **options: Any) -> None:
    """Propose long text for every prompt, or to keep behind a label.

    It waits until the user approves it. A system block is in every prompt; a reference block is opened by its label.
    For a single fact, use `hmem remember`.

    \b
    Example:
      hmem capture --tier system --label house-style --file style.md
      hmem capture --tier reference --label price-list --file prices.md
    """
    if workspace and shared:
        raise BadInput("Choose either --workspace or --shared.")
    if workspace and not call.viewer.workspace:
        raise BadInput("--workspace needs the current folder to be inside a git repository.")
    scope = call.viewer.local_scope if workspace else SHARED if shared else None
    show_candidate(call, review.capture(call.store, call.viewer, given_text(text, file), scope=scope, **options))


def show_candidate(call: Call, note: Note) -> None:
    after = {
        "pending": f"`hmem review` shows it; `hmem approve {note.id}` approves it.",
        "rejected": "Add --again to `hmem capture` to reopen it.",
    }
    data = {"id": note.id, "status": note.status, "tier": note.tier, "label": note.get("label") or None}
    summary = f"The {tiers.NAMES[note.tier]} {note.id} is {note.status}. {after.get(note.status, 'Nothing was added.')}"
    call.show(data | {"chars": len(note.text), "path": note.path}, summary)


@click.command("review")
@click.option("--list", "only_list", is_flag=True, help="Print the queue and ask nothing.")
@project_option
@standard
def show_queue(call: Call, only_list: bool, project: str | None) -> None:
    """Show what waits for approval, and Hermes's own staged writes.

    In a terminal, decide each with one key: a approves, r rejects, e edits, s skips, q quits.

    \b
    Example:
      hmem review
    """
    call.start_reviewing(project)
    items = review.queue(call.store, call.viewer) + candidates.staged_writes(call.store, call.viewer)
    walk = has_terminal() and sys.stdout.isatty() and not only_list
    call.show({"items": items}, lambda: _print_queue(call, items, walk=walk))


@click.command()
@click.argument("names", metavar="ID...", nargs=-1)
@FROM
@YES
@click.option(
    "--delegated", is_flag=True, help="With --yes: the user left approval to the agent for this conversation."
)
@click.option("--digest", help="Approve it only as `hmem review` showed it under this digest.")
@project_option
@standard
def approve(
    call: Call,
    names: tuple[str, ...],
    source: str | None,
    yes: bool,
    delegated: bool,
    digest: str | None,
    project: str | None,
) -> int:
    """Approve what was proposed. Needs a terminal or --yes.

    \b
    Example:
      hmem approve m3f9c2a71be --yes
      hmem approve --from sync --project team
    """
    call.start_reviewing(project)
    ids = _chosen(call, names, source)
    if digest and len(ids) > 1:
        raise BadInput("A digest belongs to one candidate. Approve that one by itself.")
    shown = dict.fromkeys(ids, digest)
    if not yes:
        require_terminal("Approval")
        items = [item for item in review.queue(call.store, call.viewer) if item["id"] in shown]
        for number, item in enumerate(items, 1):
            _print_item(item, number, len(items), err=True)
            shown[item["id"]] = digest or item["digest"]
        if items:
            confirm("Approve it?" if len(items) == 1 else f"Approve these {len(items)}?")
    by = decider(asked=not yes, delegated=delegated)
    done = review.decide(call.store, call.viewer, shown, approving=True, by=by)
    return _show_decisions(call, done, several=len(names) != 1)


@click.command()
@click.argument("names", metavar="ID...", nargs=-1)
@FROM
@click.option("--yes", is_flag=True, hidden=True, expose_value=False)
@project_option
@standard
def reject(call: Call, names: tuple[str, ...], source: str | None, project: str | None) -> int:
    """Reject what was proposed. They are kept, but never recalled or proposed again.

    \b
    Example:
      hmem reject m3f9c2a71be
    """
    call.start_reviewing(project)
    shown, by = dict.fromkeys(_chosen(call, names, source)), decider(asked=has_terminal())
    done = review.decide(call.store, call.viewer, shown, approving=False, by=by)
    return _show_decisions(call, done, several=len(names) != 1)


def _chosen(call: Call, names: tuple[str, ...], source: str | None) -> list[str]:
    """A name that is mistyped stops them all, before any is decided."""
    if bool(names) == (source is not None):
        raise BadInput("Give either the ids that `hmem review` shows, or --from SOURCE.")
    if source is not None:
        return review.from_source(call.store, call.viewer, source)
    return [review.candidate(call.store, call.viewer, name).id for name in names]


def require_terminal(what: str) -> None:
    if not has_terminal():
        raise Refused(f"{what} needs a terminal, or --yes once the user has agreed to it.")


def confirm(question: str) -> None:
    if not click.confirm(question, err=True):
        raise Refused("Nothing has changed.")


def decider(*, asked: bool, delegated: bool = False) -> str:
    """Who decided, as far as a command can tell."""
    session = os.environ.get("HERMES_SESSION_ID")
    where = f" in conversation {session}" if session else ""
    user = (
        os.environ.get("HERMES_SESSION_USER_ID") or os.environ.get("USER") or os.environ.get("USERNAME") or "the user"
    )
    if asked:
        return f"{user} at a terminal{where}"
    if delegated:
        return f"the agent, delegated by {user}{where}"
    return f"the agent, for {user}{where}" if session else f"{user}, without a prompt"


def _show_decisions(call: Call, done: review.Decided, *, several: bool = False) -> int:
    lines = []
    for decision in done["decisions"]:
        already = "" if decision["changed"] else "already "
        by = f" by {decision['by']} at {decision['at']}" if decision["by"] else ""
        lines.append(f"{decision['id']} was {already}{decision['status']}{by}.")
    lines += [f"{one['id']} still waits: {one['reason']}" for one in done["refused"]]
    call.show(done if several else done["decisions"][0], "\n".join(lines))
    blocks = any((one["tier"], one["status"]) == ("system", "approved") for one in done["decisions"])
    if blocks and (why := tiers.why_not_injected(call.home)):
        call.warn(why)
    return 1 if done["refused"] else 0


def _print_queue(call: Call, items: list[dict[str, Any]], *, walk: bool) -> None:
    if not items:
        say("Nothing waits for review.")
    for number, item in enumerate(items, 1):
        if not walk or "decide_with" in item:
            _print_item(item, number, len(items))
            continue
        key = "e"
        while key == "e":
            key = _decide(call, item["id"], number, len(items))
        if key == "q":
            return


def _decide(call: Call, name: str, number: int, total: int) -> str:
    """Returns the key pressed. The item is read afresh, since the last decision may have changed its diff."""
    key = ""
    for item in review.queue(call.store, call.viewer, name):
        _print_item(item, number, total)
        click.echo(KEYS, nl=False)
        while key not in ("a", "r", "e", "s", "q"):
            key = click.getchar().lower() or "q"
        say(key)
        by = decider(asked=True)
        try:
            if key in ("a", "r"):
                shown = {name: item["digest"]}
                _show_decisions(call, review.decide(call.store, call.viewer, shown, approving=key == "a", by=by))
            elif key == "e":
                _edit(call, name, by)
        except (HmemError, click.ClickException) as error:
            call.warn(str(error))
    return key


def _edit(call: Call, name: str, by: str) -> None:
    text = review.candidate(call.store, call.viewer, name).text
    if (edited := click.edit(f"{text}\n", extension=".md", require_save=False)) and edited.strip() != text:
        try:
            review.revise(call.store, call.viewer, name, edited, by=by)
        except Refused:
            say(f"Your wording was not saved:\n{edited}")
            raise


def _print_item(item: dict[str, Any], number: int, total: int, *, err: bool = False) -> None:
    say(err=err)
    for line in candidates.lines(item, number, total):
        say(line.text, err=err, **STYLES.get(line.role, {}))
