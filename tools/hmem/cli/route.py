"""hmem route."""

import click

from ..exchange import destinations
from .common import Call, say, standard


@click.command()
@click.option("--text", required=True, help="The fact.")
@click.option("--frequency", type=click.Choice(["every", "occasional"]), help="How often it is needed.")
@click.option("--sensitive", is_flag=True, help="Treat it as a secret, whatever it looks like.")
@click.option("--store", type=click.Choice(destinations.STORES), help="By default, the one that Hermes uses.")
@standard
def route(call: Call, text: str, frequency: str | None, sensitive: bool, store: str | None) -> None:
    """Say where a fact belongs. It prints the command or tool call, and stores nothing.

    \b
    Example:
      hmem route --text "Prefers short answers" --frequency every
    """
    advice = destinations.advise(call.home, text, frequency, sensitive, store)

    def report() -> None:
        say(f"{advice['kind']}: {advice['destination']}", bold=True)
        say(advice["reason"])
        if advice["command"]:
            say(f"\n{advice['command']}")
        for warning in advice["warnings"]:
            say(warning, fg="yellow")

    call.show(advice, report)
