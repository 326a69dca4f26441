"""hmem search."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from ..base.decoding import decode, read_text
from ..recall import search as recall
from .common import Call, project_option, say, standard


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("-k", "count", type=click.IntRange(1), default=10, show_default=True, help="The most hits to show.")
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
    store = call.project(project)
    if problem := recall.prepare(store, _progress):
        call.warn(problem)
    find = recall.prefetch if prefetch else recall.search
    if queries is None:
        hits = find(store, call.viewer, " ".join(words), count)
        call.show({"hits": [hit.as_json() for hit in hits]}, lambda: _print(hits))
        return
    text = decode(sys.stdin.buffer.read()).text if queries == "-" else read_text(Path(queries).expanduser())
    for query in text.removesuffix("\n").split("\n") if text else ():
        hits = find(store, call.viewer, query, count)
        click.echo(json.dumps({"hits": [hit.as_json() for hit in hits]}, ensure_ascii=False))


def _progress(batches: list[Any]) -> Iterable[Any]:
    hidden = len(batches) < 10 or not sys.stderr.isatty()
    with click.progressbar(batches, label="Embedding", file=sys.stderr, hidden=hidden) as bar:
        yield from bar


def _print(hits: list[recall.Hit]) -> None:
    for hit in hits:
        say(hit.title, bold=True, nl=False)
        say(f"  {hit.path} · {hit.id} · {hit.date} · {hit.status}", dim=True)
        say("".join(f"  {line}\n" for line in hit.text.splitlines()))
    if not hits:
        say("Nothing found.")
