"""hmem template."""

import json

import click

from ..base.errors import BadInput
from ..notes import templates
from .common import Call, standard
from .review import show_candidate


@click.command()
@click.argument("name", required=False)
@click.option("--set", "pairs", multiple=True, metavar="NAME=VALUE", help="Fill one placeholder.")
@click.option("--label", help="The block's name; a runbook needs one.")
@standard
def template(call: Call, name: str | None, pairs: tuple[str, ...], label: str | None) -> None:
    """Fill a template and propose the result. Without NAME, list the templates.

    For an index entry it prints the call to Hermes's memory tool instead.

    \b
    Example:
      hmem template user-workflow --set replies=Briefly --set habits="Test first" --set ask_first=Pushing
    """
    if name is None:
        found = templates.available().values()
        rows = [{"name": t.name, "tier": t.note.tier, "limit": t.limit, "placeholders": t.placeholders} for t in found]
        call.show(
            {"templates": rows}, "\n".join(f"{t.name:<15}{t.note.tier:<11}{' '.join(t.placeholders)}" for t in found)
        )
        return
    if any("=" not in pair for pair in pairs):
        raise BadInput("--set takes NAME=VALUE.")
    chosen, values = templates.load(name), dict(pair.split("=", 1) for pair in pairs)
    if chosen.note.tier == templates.INDEX:
        arguments = templates.index_call(call.store, chosen, values)
        data = {"text": arguments["content"], "tool_call": {"name": "memory", "arguments": arguments}}
        call.show(data, f"memory({json.dumps(arguments, ensure_ascii=False)})")
    else:
        show_candidate(call, templates.capture(call.store, call.viewer, chosen, values, label))
