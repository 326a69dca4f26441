"""hmem forget."""

import click

from ..base.errors import Refused
from ..base.shell import has_terminal
from ..conversation.identity import is_agent_terminal
from ..notes.candidates import visible
from ..store import forget
from .common import Call, project_option, say, standard
from .review import confirm, decider

USERS_OWN = "Only the user can confirm it, by typing `/hmem forget --yes WORDS` or with hmem in their own terminal."


@click.command("forget")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Erase without asking. The agent cannot use it.")
@project_option
@standard
def forget_text(call: Call, words: tuple[str, ...], yes: bool, project: str | None) -> None:
    """List what mentions TEXT and, on your yes, erase it for good.

    It looks in memory, notes, transcripts, summaries, history and file names, in all your workspaces.

    \b
    Example:
      hmem forget "Marta's biopsy"
    """
    store, text, by_agent = call.project(project), " ".join(words), is_agent_terminal()
    if yes and by_agent:
        raise Refused(f"Nothing was erased. {USERS_OWN}")
    if not yes:
        planned = forget.plan(store, call.viewer, text, everywhere=not by_agent)
        if by_agent or not (has_terminal() and planned.mentions):
            advice = f"Nothing has changed. {USERS_OWN if by_agent else 'Add --yes to erase these for good.'}"
            lines = [*planned.lines(), advice if planned.mentions else "There is no mention to erase."]
            call.show(planned.as_json() | {"status": "planned"}, visible("\n".join(lines)))
            call.warn(forget.BEYOND_REACH)
            return
        say(visible("\n".join(planned.lines())), err=True)
        confirm("Erase these for good?")
    done = forget.forget(store, call.viewer, text, by=decider(asked=not yes))
    lines = [*(done.lines() if yes else ()), f"Erased {len(done.mentions):,} mention(s) for good."]
    call.show(done.as_json() | {"status": "erased"}, visible("\n".join(lines)))
    call.warn(forget.BEYOND_REACH)
