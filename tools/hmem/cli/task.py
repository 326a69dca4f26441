"""hmem task: the bookkeeping of task notes."""

from typing import Any

import click

from ..base.shell import shell_word
from ..tasks import bookkeeping, listing
from ..tasks.task import ACTIVE, COMPLETE, WAITING, Task
from ..tasks.vault import Vault
from .common import Call, standard

vault_option = click.option("--vault", metavar="DIR", help="The Obsidian vault that holds the task notes.")
next_option = click.option("--next", "action", default="", metavar="TEXT", help="The one concrete next action.")


@click.group()
def task() -> None:
    """Keep RESUME.md, CHECKLIST.md and DOCS.md for a task.

    \b
    Example:
      hmem task new "Move the blog" --step "Export the posts" --step "Import them"
    """


@task.command()
@click.argument("title")
@click.option("--step", "steps", multiple=True, metavar="TEXT", help="A step for the checklist; repeat it.")
@click.option("--goal", default="", metavar="TEXT", help="What done looks like.")
@next_option
@click.option("--workdir", default="", metavar="DIR", help="Where the work is done. Default: here.")
@vault_option
@standard
def new(call: Call, title: str, vault: str | None, **details: Any) -> None:
    """Start a task's notes.

    \b
    Example:
      hmem task new "Move the blog" --step "Export the posts" --step "Import them"
    """
    opened = Vault.open(call.store, call.viewer, vault, create=True)
    _show(call, opened, bookkeeping.new(opened, title, **details))


@task.command()
@click.argument("title")
@next_option
@click.option("--tick", "ticks", multiple=True, metavar="WORDS", help="Tick the open step that holds these words.")
@click.option("--status", type=click.Choice([ACTIVE, WAITING]), default=ACTIVE, help="waiting: on the user.")
@click.option("--workdir", default="", metavar="DIR", help="Record another working directory.")
@vault_option
@standard
def beat(call: Call, title: str, vault: str | None, **details: Any) -> None:
    """Refresh a task's heartbeat, and record its progress.

    \b
    Example:
      hmem task beat "Move the blog" --tick Export --next "Import posts.xml"
    """
    opened = Vault.open(call.store, call.viewer, vault)
    _show(call, opened, bookkeeping.beat(opened, title, **details))


@task.command()
@click.argument("title")
@vault_option
@standard
def done(call: Call, title: str, vault: str | None) -> None:
    """Close a task. Its notes stay, open steps are named, and the loop disarms if it was the last.

    \b
    Example:
      hmem task done "Move the blog"
    """
    opened = Vault.open(call.store, call.viewer, vault)
    closed = bookkeeping.beat(opened, title, status=COMPLETE)
    left = [step.text for step in closed.steps if not step.done]
    _show(call, opened, closed, open_steps=left)
    if left:
        again = f"hmem task beat {shell_word(closed.name)}"
        call.warn(f"It is closed, but these steps were never ticked: {'; '.join(left)}. `{again}` opens it again.")


@task.command("list")
@vault_option
@standard
def list_(call: Call, vault: str | None) -> None:
    """Show the tasks, open ones first.

    \b
    Example:
      hmem task list
    """
    opened = Vault.open(call.store, call.viewer, vault)
    rows = listing.describe(opened, sorted(opened.tasks(), key=lambda found: found.status == COMPLETE))
    call.warn(*opened.problems)
    data = {"folder": str(opened.folder), "tasks": rows, "skipped": opened.problems}
    call.show(data, "\n".join([f"Task notes: {opened.folder}", *(map(listing.lines, rows) if rows else ["No tasks."])]))


def _show(call: Call, vault: Vault, found: Task, **more: object) -> None:
    (row,) = listing.describe(vault, [found])
    call.show(vars(row) | more, f"{listing.lines(row)}\nNotes: {row.folder}")
