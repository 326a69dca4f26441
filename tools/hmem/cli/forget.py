"""hmem forget."""

import click

from ..base.errors import Refused
from ..base.shell import has_terminal, shell_word
from ..conversation.identity import is_agent_terminal
from ..forgetting import forget, wording
from .common import Call, project_option, say, standard
from .review import decider

USERS_OWN = "Only the user can confirm it, by typing `/hmem forget WORDS` or with hmem in their own terminal."
TAKE = "Name this list's code and the numbers to erase for good: {command} --yes --take {answer}"


@click.command("forget")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Erase without asking, if the text is rare. The agent cannot use it.")
@click.option("--take", metavar="CODE:NUMBERS", help="Erase these of a list, which gives the code.")
@project_option
@standard
def forget_text(call: Call, words: tuple[str, ...], yes: bool, take: str | None, project: str | None) -> int:
    """List the clauses that mention TEXT, and erase for good those that you choose.

    It looks in memory, notes, transcripts, summaries, history and file names, in all your workspaces.

    \b
    Example:
      hmem forget "Marta's biopsy"
    """
    store, text, by_agent = call.project(project), " ".join(words), is_agent_terminal()
    listing, numbers = wording.parsed(take) if take else ("", None)
    if (yes or take) and by_agent:
        raise Refused(f"Nothing was erased. {USERS_OWN}")
    if asks := not (yes or take):
        planned = forget.plan(store, call.viewer, text, everywhere=not by_agent)
        lines = [*map(wording.listed, planned.choices), *wording.consequences(planned)]
        answer = wording.answer_for(planned, planned.choices)
        if by_agent or not (has_terminal() and planned.choices):
            command = f"hmem forget {shell_word(text)}{f' --project {shell_word(project)}' if project else ''}"
            advice = USERS_OWN if by_agent else TAKE.format(command=command, answer=answer)
            lines.append(f"Nothing has changed. {advice}" if planned.choices else "There is no mention to erase.")
            call.show(planned.as_json() | {"status": "planned"}, "\n".join(lines))
            call.warn(*planned.warnings())
            return 0
        say("\n".join(lines), err=True)
        listing, numbers = planned.listing, _asked(answer.partition(":")[2])
    done = forget.forget(store, call.viewer, text, by=decider(asked=asks), listing=listing, take=numbers)
    lines = [] if asks else list(map(wording.listed, done.taken))
    call.show(done.as_json() | {"status": "erased"}, "\n".join([*lines, *wording.outcome(done)]))
    call.warn(*done.warnings())
    # What the user left on purpose is no finding.
    return 1 if done.left and not listing else 0


def _asked(suggested: str) -> set[int]:
    """A plain yes takes what is suggested."""
    question = f"Erase {suggested} for good? Answer y, n, or the numbers that you want, such as 1,3"
    answer = click.prompt(question, default="n", err=True).strip().lower()
    if answer in ("n", "no"):
        raise Refused("Nothing was erased.")
    return wording.numbers(suggested if answer in ("y", "yes") else answer)
