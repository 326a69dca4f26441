"""hmem loop: the keep-alive loop in Hermes's scheduler."""

import click

from ..base.shell import has_terminal
from ..tasks import jobs, listing, loop, schedule
from ..tasks.briefing import RULE
from ..tasks.vault import Vault
from .common import Call, say, standard
from .task import vault_option

reminder_option = click.option(
    "--task-reminder", is_flag=True, help="Without the provider: add one memory entry that asks for task notes."
)


@click.group("loop")
def commands() -> None:
    """Restart stalled tasks. While all is well, no model is called.

    \b
    Example:
      hmem loop install
      hmem loop start
    """


@commands.command()
@vault_option
@click.option("--deliver", metavar="TARGET", help="Where alerts go, as in `hermes cron`. Default: the home channel.")
@click.option("--retire-original", is_flag=True, help="Pause the jobs of the older keep-alive skill.")
@reminder_option
@standard
def install(call: Call, vault: str | None, deliver: str | None, retire_original: bool, task_reminder: bool) -> None:
    """Add the five jobs to Hermes's scheduler, or repair them. The vault is remembered.

    \b
    Example:
      hmem loop install --vault ~/Notes
    """
    call.require_owner()
    report = loop.install(Vault.open(call.store, call.viewer, vault, create=True), deliver)
    originals = [job["name"] for job in schedule.originals(call.home)]
    question = f"The older keep-alive jobs call the model on every run: {', '.join(originals)}."
    retire = bool(originals) and (retire_original or _agrees(call, f"{question} Pause them?"))
    if retire:
        loop.retire_originals(call.home)
    elif originals:
        report.warnings.append(f"{question} `hmem loop install --retire-original` pauses them.")
    more = {"retired": originals if retire else [], "task_reminder": offer_reminder(call, task_reminder)}

    def text() -> None:
        for job in report.jobs:
            say(f"{job.name:<17}{job.schedule}")
        say(f"Task notes: {report.vault}\nAlerts go to: {', '.join(report.delivery)}")
        if retire:
            say(f"Paused: {', '.join(originals)}")
        if report.ticking:
            say("Hermes's scheduler is ticking.")
        say("The loop is armed." if report.armed else "The loop is disarmed; /loop-start arms it.")
        call.warn(*report.warnings)

    call.show(vars(report) | more, text)


@commands.command()
@standard
def uninstall(call: Call) -> None:
    """Remove the jobs and their scripts. The notes stay.

    \b
    Example:
      hmem loop uninstall
    """
    call.require_owner()
    removed = loop.uninstall(call.store)
    call.show({"removed": removed}, f"Removed {len(removed)} jobs. Your task notes stay.")


@commands.command()
@standard
def start(call: Call) -> None:
    """Arm the loop.

    \b
    Example:
      hmem loop start
    """
    _show_status(call, loop.start(_vault(call)))


@commands.command()
@standard
def stop(call: Call) -> None:
    """Disarm the loop. No job acts after this; a step already under way runs to its end.

    \b
    Example:
      hmem loop stop
    """
    loop.stop(_vault(call))
    call.show({"armed": False}, "The keep-alive loop is disarmed. Task notes are kept as before.")


@commands.command()
@standard
def status(call: Call) -> None:
    """Show whether the loop is armed, and the open tasks. Each has its age and the wakes used.

    \b
    Example:
      hmem loop status
    """
    _show_status(call, loop.status(_vault(call)))


@commands.command(hidden=True)
@click.argument("job", type=click.Choice([spec.name for spec in schedule.SPECS]))
@standard
def run(call: Call, job: str) -> None:
    """Do one job's work. The scripts in the scheduler call this.

    \b
    Example:
      hmem loop run smoke-test
    """
    call.require_owner()
    output = jobs.run(call.store, job)
    call.show({"output": output}, output)


def offer_reminder(call: Call, wanted: bool) -> str:
    """`added`, `offered` or `not needed`."""
    from ..tasks import reminder

    if not reminder.is_needed(call.store):
        return "not needed"
    if wanted or _agrees(call, f'Add this entry to MEMORY.md? "{RULE}"'):
        reminder.add(call.store)
        if not call.as_json:
            say("Added one entry to MEMORY.md that asks for task notes; `hmem undo` takes it out.")
        return "added"
    if not call.as_json:
        say("To have every conversation keep task notes, run this with --task-reminder: it adds one memory entry.")
    return "offered"


def _agrees(call: Call, question: str) -> bool:
    return has_terminal() and not call.as_json and click.confirm(question)


def _vault(call: Call) -> Vault:
    call.require_owner()
    return Vault.open(call.store, call.viewer)


def _show_status(call: Call, report: loop.LoopStatus) -> None:
    not_ticking = [loop.NOT_TICKING] if report.jobs and not report.ticking else []

    def text() -> None:
        # On standard output, so that it stays first wherever the two streams are joined.
        if not_ticking:
            say(loop.NOT_TICKING, fg="yellow")
        state = f"armed, for at most {report.hours_left:g} more hours" if report.armed else "disarmed"
        say(f"The keep-alive loop is {state}.\nTask notes: {report.vault}")
        say(f"Wakes in the last 24 hours: {report.wakes_used} of {report.wakes_allowed}")
        say("\n".join(map(listing.lines, report.tasks)) or "No open tasks.")
        call.warn(*report.warnings)

    call.show(vars(report) | {"warnings": not_ticking + report.warnings}, text)
