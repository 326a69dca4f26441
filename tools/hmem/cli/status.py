"""hmem status."""

import click

from ..hermes.memory_files import FILE_NAMES
from ..setup.status import BlockSize, HomeStatus, report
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
    return 1 if data["problems"] else 0


def _print(data: HomeStatus) -> None:
    tiers, queue, provider = data["tiers"], data["queue"], data["provider"]
    for target, name in FILE_NAMES.items():
        fill_bar(name, data["files"][target])
    if waiting := data["guard"]["waiting"]:
        say(f"Waiting   {waiting:,} entries for which there is no room")
    fill_bar("System", tiers["system"])
    _print_blocks(tiers["system"]["blocks"])
    say(f"Reference {tiers['reference']['entries']:,}")
    _print_blocks(tiers["reference"]["blocks"])
    say(f"Records   {tiers['record']['entries']:,}")
    notes, transcripts, archives = tiers["note"]["entries"], tiers["transcript"]["entries"], tiers["archive"]["entries"]
    say(f"Notes     {notes:,}; transcripts {transcripts:,}; archives {archives:,}")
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
    for message in data["warnings"]:
        say(message, fg="yellow")
    for message in data["problems"]:
        say(message, fg="red")


def _print_blocks(blocks: list[BlockSize]) -> None:
    for block in blocks:
        say(f"  {block['label']}: {block['chars']:,} of {block['limit']:,} characters")
