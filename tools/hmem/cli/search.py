"""hmem search."""

import json
import sys
from functools import partial
from pathlib import Path

import click

from ..base.decoding import decode, read_text
from ..recall import search as recall
from .common import Call, progress, project_option, say, standard

# JSON allows these raw, but many readers of lines would end one there.
LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "-k", "count", type=click.IntRange(1, 10_000), default=10, show_default=True, help="The most hits to show."
)
@click.option("--prefetch", is_flag=True, help="Only what the provider would put into the prompt.")
@click.option("--queries", metavar="FILE", help="A query a line in (- for standard input), a JSON object a line out.")
@project_option
@standard
def search(
    call: Call, words: tuple[str, ...], count: int, prefetch: bool, queries: str | None, project: str | None
) -> None:
    """Find notes and conversation turns.

    \b
    Example:
      hmem search "when does the certificate renew" -k 3
    """
    if bool(words) == (queries is not None):
        raise click.UsageError("Give a query or --queries FILE, but not both.")
    asked = [" ".join(words)] if queries is None else _lines(queries)
    store = call.project(project)
    if problem := recall.prepare(store, partial(progress, "Embedding")):
        call.warn(problem)
    skip = None
    if prefetch:
        from ..conversation.session import is_search_only

        skip = partial(is_search_only, store)
    for hits in recall.answer_each(store, call.viewer, asked, count, for_prompt=prefetch, skip=skip):
        data = {"hits": [hit.as_json() for hit in hits]} | ({"warnings": [problem]} if problem else {})
        if queries is None:
            call.show(data, partial(_print, hits))
        else:
            click.echo(json.dumps(data, ensure_ascii=False).translate(LINE_ENDS))


def _lines(name: str) -> list[str]:
    text = decode(sys.stdin.buffer.read()).text if name == "-" else read_text(Path(name).expanduser())
    return text.removesuffix("\n").split("\n") if text else []


def _print(hits: list[recall.Hit]) -> None:
    for hit in hits:
        say(hit.title, bold=True, nl=False)
        say("  " + " · ".join(filter(None, (hit.path, hit.id, hit.date, hit.status))), dim=True)
        say("".join(f"  {line}\n" for line in hit.text.splitlines()))
    if not hits:
        say("Nothing found.")
