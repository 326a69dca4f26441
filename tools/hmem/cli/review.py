"""hmem capture, review, approve and reject."""

import os
import sys
import unicodedata
from pathlib import Path
from typing import Any

import click

from ..base.decoding import decode, read_text
from ..base.errors import BadInput, Refused
from ..base.shell import has_terminal
from ..store import cards, tiers
from ..store import review as reviewing
from ..store.note import NOTE_LIMIT, REVIEWED_TIERS, Note
from ..store.scope import SHARED
from .common import Call, project_option, say, standard

YES = click.option("--yes", is_flag=True, help="The user has said yes to this, in this conversation.")
DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
KEYS = "[a]pprove  [r]eject  [s]kip  [q]uit "


@click.command()
@click.option("--text", help="The text, stored word for word.")
@click.option("--file", type=click.Path(allow_dash=True, path_type=Path), help="Read it from a file, or - for stdin.")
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
    """Propose a block or a record. It is pending until approved.

    \b
    Example:
      hmem capture --text "Staging runs Postgres 16 on port 5433."
    """
    if (text is None) == (file is None):
        raise BadInput("Give the text with either --text or --file.")
    if workspace and shared:
        raise BadInput("Choose either --workspace or --shared.")
    if workspace and not call.viewer.workspace:
        raise BadInput("--workspace needs the current folder to be inside a git repository.")
    if file:
        text = decode(sys.stdin.buffer.read()).text if str(file) == "-" else read_text(file)
    scope = call.viewer.local_scope if workspace else SHARED if shared else None
    show_candidate(call, reviewing.capture(call.store, call.viewer, text or "", scope=scope, **options))


def show_candidate(call: Call, note: Note) -> None:
    after = {
        "pending": f"`hmem review` shows it; `hmem approve {note.id}` approves it.",
        "rejected": "Add --again to `hmem capture` to reopen it.",
    }
    data = {"id": note.id, "status": note.status, "tier": note.tier, "label": note.get("label") or None}
    summary = f"The {tiers.NAMES[note.tier]} {note.id} is {note.status}. {after.get(note.status, 'Nothing was added.')}"
    call.show(data | {"chars": len(note.text), "path": note.path}, summary)


@click.command()
@click.option("--list", "only_list", is_flag=True, help="Print the queue and ask nothing.")
@project_option
@standard
def review(call: Call, only_list: bool, project: str | None) -> None:
    """Show what waits for approval, and Hermes's own staged writes.

    In a terminal, decide each with one key: a approves, r rejects, s skips, q quits.

    \b
    Example:
      hmem review
    """
    call.store = call.project(project)
    items = reviewing.queue(call.store, call.viewer) + cards.staged_writes(call.store, call.viewer)
    walk = has_terminal() and sys.stdout.isatty() and not only_list
    call.show({"items": items}, lambda: _print_queue(call, items, walk=walk))


@click.command()
@click.argument("name", metavar="ID")
@YES
@click.option(
    "--delegated", is_flag=True, help="With --yes: the user left approval to the agent for this conversation."
)
@click.option("--digest", help="Approve it only as `hmem review` showed it under this digest.")
@project_option
@standard
def approve(call: Call, name: str, yes: bool, delegated: bool, digest: str | None, project: str | None) -> None:
    """Approve a candidate. Needs a terminal or --yes.

    \b
    Example:
      hmem approve m3f9c2a71be --yes
    """
    call.store = call.project(project)
    note = reviewing.candidate(call.store, call.viewer, name)
    if not yes:
        require_terminal("Approval")
        for item in reviewing.queue(call.store, call.viewer, note.id):
            _print_item(item, err=True)
            confirm("Approve it?")
            digest = digest or item["digest"]
    by = decider(asked=not yes, delegated=delegated)
    _show_decision(call, reviewing.approve(call.store, call.viewer, note.id, by=by, shown=digest))


@click.command()
@click.argument("name", metavar="ID")
@click.option("--yes", is_flag=True, hidden=True, expose_value=False)
@project_option
@standard
def reject(call: Call, name: str, project: str | None) -> None:
    """Reject a candidate. It is kept, but never recalled or proposed again.

    \b
    Example:
      hmem reject m3f9c2a71be
    """
    call.store = call.project(project)
    _show_decision(call, reviewing.reject(call.store, call.viewer, name, by=decider(asked=has_terminal())))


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


def _show_decision(call: Call, decision: dict[str, Any]) -> None:
    already = "" if decision["changed"] else "already "
    by = f" by {decision['by']} at {decision['at']}" if decision["by"] else ""
    call.show(decision, f"{decision['id']} was {already}{decision['status']}{by}.")
    if decision["tier"] == "system" and decision["status"] == "approved" and (why := tiers.why_not_injected(call.home)):
        call.warn(f"System blocks reach no prompt, as {why}. `hmem install --provider` changes that.")


def _print_queue(call: Call, items: list[dict[str, Any]], *, walk: bool) -> None:
    if not items:
        say("Nothing waits for review.")
    for item in items:
        if not walk or "decide_with" in item:
            _print_item(item)
        elif not _decide(call, item["id"]):
            return


def _decide(call: Call, name: str) -> bool:
    """False to stop. The item is read afresh, since the last decision may have changed its diff."""
    for item in reviewing.queue(call.store, call.viewer, name):
        _print_item(item)
        click.echo(KEYS, nl=False)
        key = ""
        while key not in ("a", "r", "s", "q"):
            key = click.getchar().lower() or "q"
        say(key)
        by = decider(asked=True)
        try:
            if key == "a":
                _show_decision(call, reviewing.approve(call.store, call.viewer, name, by=by, shown=item["digest"]))
            elif key == "r":
                _show_decision(call, reviewing.reject(call.store, call.viewer, name, by=by))
        except Refused as error:
            call.warn(str(error))
        return key != "q"
    return True


def _print_item(item: dict[str, Any], *, err: bool = False) -> None:
    def line(text: str, **style: Any) -> None:
        # A reviewer must see every character that the model will.
        shown = (ascii(char)[1:-1] if unicodedata.category(char) == "Cf" else char for char in text)
        say("".join(shown), err=err, **style)

    what = " ".join(filter(None, (item["action"], tiers.NAMES.get(item["tier"]), item["label"])))
    line(f"\n{item['id']}  {what}", bold=True)
    if "decide_with" in item:
        line(f"  staged by {item['source']}; decide it in Hermes with {item['decide_with']}", dim=True)
    else:
        size = f"{item['chars']:,} of {item['limit']:,} characters"
        line(f"  from {item['source']}; scope {item['scope']}; {size}; digest {item['digest']}", dim=True)
        if item["explicit"]:
            line("  An instruction for every prompt.", fg="yellow")
        if item["edited"]:
            line("  It, or what it replaces, has changed since it was captured.", fg="yellow")
    for text in (item["diff"] or item["text"]).splitlines():
        line(f"  {text}", fg=DIFF_COLOURS.get(text[:1]) if item["diff"] else None)
    for like in item["similar"]:
        line(f"  {like['kind']} in {like['id']}: {like['text']}", fg="yellow")
