"""hmem status."""

from typing import Any

import click

from ..hermes.memory_files import FILE_NAMES
from ..setup.status import report
from .common import Call, fill_bar, say, standard


@click.command()
@standard
def status(call: Call) -> int:
    """Show what is stored, what is switched on and what waits for you.

    Exits 1 if the provider or a note is at fault, or something did not arrive with a moved home.
    `hmem audit` checks what memory says.

    \b
    Example:
      hmem status
    """
    call.require_owner()
    data = report(call.store, call.viewer)
    call.show(data, lambda: _print(data))
    return int(bool(data["problems"]))


def _print(data: dict[str, Any]) -> None:
    tiers, queue, provider = data["tiers"], data["queue"], data["provider"]
    for target, name in FILE_NAMES.items():
        fill_bar(name, data["files"][target])
    if waiting := data["guard"]["waiting"]:
        say(f"Waiting   {waiting:,} entries for which there is no room")
    fill_bar("System", tiers["system"])
    _print_blocks(tiers["system"])
    say(f"Reference {tiers['reference']['entries']:,}")
    _print_blocks(tiers["reference"])
    say(f"Records   {tiers['record']['entries']:,}")
    say(
        "Notes     {note[entries]:,}; transcripts {transcript[entries]:,}; archives {archive[entries]:,}".format(
            **tiers
        )
    )
    gate = "on" if queue["write_approval"] else "off"
    say(f"Queue     {queue['pending']:,} pending; {queue['staged']:,} staged by Hermes (write approval is {gate})")
    say(f"Guard     {'on' if data['guard']['on'] else 'off; `hmem install --guard` turns it on'}")
    say(f"Provider  {provider['name'] or 'none'}")
    say(f"Search    by words{' and by meaning, with ' + data['semantic_model'] if data['semantic_model'] else ''}")
    for variable in data["variables"]:
        state = f"set in the {variable['in']}" if variable["set"] else "not set"
        say(f"Variable  {variable['name']}: {state}", fg=None if variable["set"] else "yellow")
    if omh := data["omh"]:
        say(f"OMH       {omh['path']}")
        for kind, count in omh["counts"].items():
            say(f"  {kind}: {count:,}")
    for key, colour in (("warnings", "yellow"), ("problems", "red")):
        for message in data[key]:
            say(message, fg=colour)


def _print_blocks(tier: dict[str, Any]) -> None:
    for block in tier["blocks"]:
        say(f"  {block['label']}: {block['chars']:,} of {block['limit']:,} characters")
