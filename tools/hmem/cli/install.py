"""hmem install and hmem uninstall."""

from functools import partial
from typing import Any

import click

from ..base.shell import has_terminal
from ..setup import provider, semantic, skills
from ..tasks import loop
from ..tidy import blocks
from .common import Call, progress, say, standard
from .loop import offer_reminder, reminder_option


@click.command()
@click.option("--provider", "with_provider", is_flag=True, help="Also make hmem Hermes's memory provider.")
@click.option("--replace", is_flag=True, help="With --provider: take the place of another active provider.")
@click.option("--semantic", "with_model", is_flag=True, help="Also search by meaning: fetches packages and a model.")
@click.option("--model", metavar="NAME|DIR", help="With --semantic: another ONNX model, on the hub or in a folder.")
@reminder_option
@standard
def install(
    call: Call, with_provider: bool, replace: bool, with_model: bool, model: str | None, task_reminder: bool
) -> None:
    """Copy the pack's skills into the Hermes home, or update them.

    A skill that you edited, linked or installed another way is left as it is.

    \b
    Example:
      hmem install
      hmem install --provider --semantic
    """
    if replace and not with_provider:
        raise click.UsageError("--replace goes with --provider.")
    if model and not with_model:
        raise click.UsageError("--model goes with --semantic.")
    call.require_owner()
    embedder = semantic.install(call.store, model, partial(progress, "Embedding")) if with_model else None
    plugin = provider.install(call.store, replace=replace) if with_provider else None
    outcomes = skills.install(call.store)

    def report() -> None:
        _print_skills(outcomes)
        if any(outcome.status == "kept" for outcome in outcomes):
            say("To get the pack's version of a kept skill, move its folder away and run this again.")
        if plugin:
            _print_plugin(plugin)
            instead = f", in place of {plugin['replaced']}" if plugin["replaced"] else ""
            say(f"hmem is the memory provider{instead}. Restart Hermes, and its gateway if one is running.")
        if embedder:
            say(f"Search now uses {embedder['model']} ({embedder['path']}). Restart Hermes if it is running.")
        if any(outcome.status in ("installed", "updated") for outcome in outcomes):
            say('Start a new Hermes session and say "audit my memory".')

    if not call.as_json:
        report()
    done = {"skills": [outcome.as_json() for outcome in outcomes], "provider": plugin, "semantic": embedder}
    call.show(done | {"task_reminder": "not needed" if plugin else offer_reminder(call, task_reminder)}, lambda: None)


@click.command()
@click.option("--put-back/--no-put-back", default=None, help="Return what `tidy --index-only` moved to Hermes's files.")
@standard
def uninstall(call: Call, put_back: bool | None) -> None:
    """Remove the skills, the provider and the loop's jobs from the Hermes home.

    The provider that was active before comes back. Skills that you edited stay, and so do your memory, notes and
    history.

    \b
    Example:
      hmem uninstall
    """
    call.require_owner()
    moved = blocks.moved(call.store)
    if moved and put_back is None and has_terminal():
        put_back = click.confirm("Put the facts that --index-only moved back into Hermes's files?", True, err=True)
    returned = blocks.put_back(call.store) if moved and put_back else None
    jobs = loop.uninstall(call.store)
    plugin = provider.uninstall(call.store)
    outcomes = skills.uninstall(call.store)

    def report() -> None:
        _print_skills(outcomes)
        if plugin:
            _print_plugin(plugin)
            say(f"The memory provider is now {plugin['active'] or 'none'}. Your notes stay in {call.store.folder}.")
        if jobs:
            say(f"Removed the loop's jobs: {', '.join(jobs)}.")
        if returned:
            say(f"Put {returned['entries']:,} entries back into Hermes's files.")

    done = {"skills": [outcome.as_json() for outcome in outcomes], "provider": plugin, "jobs": jobs}
    call.show(done | {"put_back": returned}, report)
    offer = "Facts that --index-only moved now reach no prompt. `hmem uninstall --put-back` returns them."
    for warning in returned["warnings"] if returned else [offer] * bool(moved):
        call.warn(warning)


def _print_plugin(plugin: dict[str, Any]) -> None:
    kept = plugin["status"] == "kept"
    detail = ": it was edited, or hmem did not install it" if kept else ""
    say(f"{plugin['status']:<10}the plugin{detail} ({plugin['path']})", fg="yellow" if kept else None)


def _print_skills(outcomes: list[skills.Outcome]) -> None:
    if not outcomes:
        say("None of the pack's skills is installed.")
    for outcome in outcomes:
        detail = f": {outcome.reason} ({outcome.path})" if outcome.reason else ""
        say(f"{outcome.status:<10}{outcome.name}{detail}", fg="yellow" if outcome.reason else None)
