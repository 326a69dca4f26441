"""hmem install and hmem uninstall."""

from functools import partial
from pathlib import Path

import click

from ..base import pack
from ..base.files import expand_user
from ..base.shell import has_terminal
from ..hermes.config import PROVIDER
from ..memory.guard import notices
from ..setup import bringing, gaps, leaving, plugin_copy, semantic, skills, upgrade
from ..store.folder import Store
from ..tasks import loop
from .common import Call, progress, say, standard
from .loop import offer_reminder, reminder_option


@click.command()
@click.option("--guard", is_flag=True, help="Also put the guard before Hermes's memory tool, beside any provider.")
@click.option("--provider", "with_provider", is_flag=True, help="Also make hmem the memory provider, guard included.")
@click.option("--replace", is_flag=True, help="With --provider: take the place of another active provider.")
@click.option("--semantic", "with_model", is_flag=True, help="Also search by meaning: fetches packages and a model.")
@click.option("--model", metavar="NAME|DIR", help="With --semantic: another ONNX model, on the hub or in a folder.")
@click.option("--from", "old_home", metavar="OLD_HOME", help="Fetch the notes that did not come along from there.")
@reminder_option
@standard
def install(
    call: Call,
    with_provider: bool,
    replace: bool,
    with_model: bool,
    model: str | None,
    task_reminder: bool,
    guard: bool,
    old_home: str | None,
) -> None:
    """Copy the skills into the Hermes home. Run it again after upgrading hmem or moving the home.

    It also updates the plugin and the loop, if the home has them.
    What you edited, linked or installed another way is left as it is.

    \b
    Example:
      hmem install --guard
      hmem install --provider --semantic
    """
    if replace and not with_provider:
        raise click.UsageError("--replace goes with --provider.")
    if model and not with_model:
        raise click.UsageError("--model goes with --semantic.")
    call.require_owner()
    brought = _bring(call, expand_user(old_home).absolute()) if old_home else None
    store = Store.open(call.store.home)  # What was fetched may have changed the settings.
    is_bare = not brought and gaps.came_without_store(store)
    embedder = semantic.install(store, model, partial(progress, "Embedding")) if with_model else None
    done = upgrade.install(store, as_provider=with_provider, guard=guard, replace=replace)
    if is_bare:  # The home now has a record of its install, so no later command can warn of this.
        done.warnings.append(f"{gaps.NO_STORE} {gaps.BRING}")
    if embedder and not embedder["hermes"]:
        done.warnings.append(
            "Hermes is not on the PATH, so recall inside it goes by words. Add it, and run this again."
        )
    if not call.as_json:
        role = "the memory provider" if with_provider else "guarding memory" if guard else ""
        _print_installed(Store.open(store.home), done, role)
        if embedder:
            say(f"Search now uses {embedder['model']} ({embedder['path']}). Restart Hermes if it is running.")
    data = vars(done) | {
        "provider": done.plugin if with_provider else None,
        "brought": brought,
        "semantic": embedder,
        "task_reminder": "not needed" if with_provider else offer_reminder(call, task_reminder),
    }
    call.show(data, lambda: None)
    call.warn(*done.warnings)


def _bring(call: Call, old_home: Path) -> bringing.Brought:
    brought = upgrade.fetch(call.store, old_home)
    if not call.as_json:
        say(f"Fetched {brought.files:,} files and {len(brought.variables):,} secrets from {old_home}.")
        if brought.from_profile:
            say("That is another profile, so only the notes that were moved out of memory came.")
        if brought.erased:
            say(f"{brought.erased:,} file(s) stayed behind, because they hold text that you erased here.")
        for path in brought.left:
            say(f"kept      {path}: the old home has another", fg="yellow")
    return brought


def _print_installed(store: Store, done: upgrade.Installed, role: str) -> None:
    _print_skills(done.skills)
    if any(outcome.status == "kept" for outcome in done.skills):
        say("To get the pack's version of a kept skill, move its folder away and run this again.")
    if done.loop:
        say(f"{done.loop:<10}the loop")
    for what, path in done.folders.items():
        say(f"{'found':<10}{what} ({path})")
    if plugin := done.plugin:
        _print_plugin(plugin)
        if plugin["status"] == "kept":
            say(f"It is version {plugin['version']}. To get {pack.version()}, move it away and run this again.")
        if role:
            say(f"hmem is {role}" + (f", in place of {plugin['replaced']}." if plugin["replaced"] else "."))
        if done.limits:
            say(notices.of_limits(done.limits))
        if role or plugin["status"] in ("installed", "updated"):
            _print_switches(store)
            say("Restart Hermes, and its gateway if one is running.")
    if any(outcome.status in ("installed", "updated") for outcome in done.skills):
        say('Start a new Hermes session and say "audit my memory".')


def _print_switches(store: Store) -> None:
    """An upgrade can turn these on too, so they are named at every change of the plugin."""
    settings = []
    if store.is_guarded:
        say("The guard is on: it refuses secrets in memory, and moves details to notes when a file is nearly full.")
        settings.append("`guard: false`")
    if store.home.config.provider == PROVIDER and store.settings.capture_turns:
        say(f"Conversations are kept in {store.folder / store.settings.capture_folder}, and recalled from there.")
        settings.append("`capture_turns: false`")
    if settings:
        say(f"To turn that off, write {' or '.join(settings)} in {store.settings_path}.")


@click.command()
@click.option("--put-back/--no-put-back", default=None, help="Return waiting entries and --index-only's blocks.")
@standard
def uninstall(call: Call, put_back: bool | None) -> None:
    """Remove the skills, the plugin and the loop's jobs from the Hermes home.

    The provider that was active before comes back. Skills that you edited stay, and so do your memory, notes and
    history.

    \b
    Example:
      hmem uninstall
    """
    call.require_owner()
    at_stake = leaving.at_stake(call.store)
    if at_stake and put_back is None and has_terminal():
        call.warn("\n".join(at_stake))
        put_back = click.confirm("Put them back into Hermes's files?", True, err=True)
    returned = leaving.put_back(call.store) if at_stake and put_back else None
    jobs = loop.uninstall(call.store)
    plugin = plugin_copy.uninstall(call.store)
    outcomes = skills.uninstall(call.store)
    about_limits = leaving.settle_limits(call.store) if plugin or returned else []

    if returned:
        returned["warnings"] = about_limits

    def report() -> None:
        _print_skills(outcomes)
        if plugin:
            _print_plugin(plugin)
            say(f"The memory provider is now {plugin['active'] or 'none'}. Your notes stay in {call.store.folder}.")
        if jobs:
            say(f"Removed the loop's jobs: {', '.join(jobs)}.")
        if returned:
            say(f"Put {returned['entries']:,} entries back into Hermes's files.")

    call.show({"skills": outcomes, "provider": plugin, "jobs": jobs, "put_back": returned}, report)
    offer = [*at_stake, "`hmem uninstall --put-back` returns them."] if at_stake else []
    call.warn(*(about_limits if returned else [*about_limits, *offer]))


def _print_plugin(plugin: plugin_copy.PluginOutcome) -> None:
    kept = plugin["status"] == "kept"
    detail = ": it was edited, or hmem did not install it" if kept else ""
    say(f"{plugin['status']:<10}the plugin{detail} ({plugin['path']})", fg="yellow" if kept else None)


def _print_skills(outcomes: list[skills.SkillOutcome]) -> None:
    if not outcomes:
        say("None of the pack's skills is installed.")
    for outcome in outcomes:
        detail = f": {outcome.reason} ({outcome.path})" if outcome.reason else ""
        say(f"{outcome.status:<10}{outcome.name}{detail}", fg="yellow" if outcome.reason else None)
