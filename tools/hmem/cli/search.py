"""hmem search and hmem recent."""

import json
from functools import cache, partial

import click

from ..base.files import expand_user
from ..recall import dates, search
from ..recall.hits import Hit
from ..recall.listing import KINDS
from ..store import workspaces
from ..store.folder import Store
from ..store.scope import Viewer
from .common import Call, given_text, progress, project_option, say, standard

# JSON allows these raw, but many readers of lines would end one there.
LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@click.command("search")
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("-k", "count", type=click.IntRange(1, 10_000), help="The most hits to show; 10 unless told.")
@click.option("--also", metavar="QUERY", multiple=True, help="Another phrasing. May be repeated.")
@click.option("--since", metavar="DATE", default="", help="Only from this day, month or year on.")
@click.option("--until", metavar="DATE", default="", help="Only up to the end of this one.")
@click.option("--order", type=click.Choice(["best", "time"]), default="best", help="By time, the oldest come first.")
@click.option("--prefetch", is_flag=True, help="Only what the provider would put into the prompt.")
@click.option("--queries", metavar="FILE", help="A query a line in (- for standard input), a JSON object a line out.")
@click.option("--everywhere", is_flag=True, help="Search your other workspaces too.")
@project_option
@standard
def search_notes(
    call: Call,
    words: tuple[str, ...],
    count: int | None,
    also: tuple[str, ...],
    since: str,
    until: str,
    order: str,
    prefetch: bool,
    queries: str | None,
    everywhere: bool,
    project: str | None,
) -> None:
    """Find notes and conversation turns.

    \b
    Example:
      hmem search "when does the certificate renew" -k 3
    """
    if bool(words) == (queries is not None):
        raise click.UsageError("Give a query or --queries FILE, but not both.")
    days = dates.between(since, until)
    if prefetch and (also or days or order == "time"):
        raise click.UsageError("--prefetch takes a message alone, as the provider does.")
    asked = [" ".join(words)] if queries is None else _lines(queries)
    store = call.project(project)
    if problem := search.prepare(store, partial(progress, "Embedding")):
        call.warn(problem)
    own = search.everywhere(store, call.viewer) if everywhere else call.viewer
    workspaces.record(call.home, call.viewer)
    for query in asked:
        if prefetch:
            viewer, hits = own, _recalled(store, own, query)[:count]
        else:
            viewer = search.everywhere(store, own, named_in=" ".join([query, *also]))
            hits = search.search(store, viewer, [query, *also], count or 10, days=days, by_time=order == "time")
        data: dict[str, object] = {"hits": [hit.as_json() for hit in hits]}
        if problem:
            data["warnings"] = [problem]
        if queries is None:
            others = [] if hits or prefetch or everywhere else search.elsewhere(store, viewer, query)
            call.show(
                data | ({"elsewhere": others} if others else {}), partial(_print, hits, others, viewer != call.viewer)
            )
        else:
            click.echo(json.dumps(data, ensure_ascii=False).translate(LINE_ENDS))


@click.command()
@click.argument("timeframe", default="7d")
@click.option("--topic", default="", help="Only this topic, tag or folder.")
@click.option("--kind", type=click.Choice(KINDS), help="Only this kind.")
@project_option
@standard
def recent(call: Call, timeframe: str, topic: str, kind: str | None, project: str | None) -> None:
    """List and count what was learned lately.

    TIMEFRAME is 12h, 7d (the default), 2w, yesterday, a date or all.

    \b
    Example:
      hmem recent 2w
      hmem recent all --kind fact
    """
    from ..conversation import overview
    from ..notes.operations import Notebook

    found = overview.recent(Notebook(call.project(project), call.viewer), timeframe, topic, kind or "")
    facts = found.facts

    def text() -> None:
        for item in facts.items:
            say(f"{item.date or 'undated':<10}  {item.text}", nl=False)
            say(f"  ({item.path})", dim=True)
        if rest := facts.total - len(facts.items):
            say(f"and {rest:,} more; narrow it with --topic, --kind or a shorter timeframe")
        for card in found.other_changes:
            say(f"{card.modified[:10]}  Changed: {card.title} ({card.path})")
        for heading, counts in (("Kinds", facts.kinds), ("Topics", facts.topics), ("Months", facts.months)):
            if counts:
                say(f"{heading}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}")
        if not (facts.items or found.changed):
            say("No notes.")

    call.show(found.as_json(), text)


def _recalled(store: Store, viewer: Viewer, message: str) -> list[Hit]:
    """As at the start of a conversation."""
    from ..conversation import prompt, recalling

    in_prompt = cache(partial(prompt.system_block, store, viewer))
    return list(recalling.recall(store, viewer, message, lambda hit: hit.explicit and hit.text in in_prompt()).hits)


def _lines(name: str) -> list[str]:
    text = given_text(None, expand_user(name))
    return text.removesuffix("\n").split("\n") if text else []


def _print(hits: list[Hit], others: list[str], with_scope: bool) -> None:
    for hit in hits:
        say(hit.title, bold=True, nl=False)
        status = f"{hit.status}, see {hit.replaced_by}" if hit.replaced_by else hit.status
        say(
            "  " + " · ".join(filter(None, (hit.path, hit.id, hit.date, status, hit.scope if with_scope else ""))),
            dim=True,
        )
        say("".join(f"  {line}\n" for line in hit.text.splitlines()))
    if not hits:
        say(f"Nothing here, but in {', '.join(others)}: add --everywhere." if others else "Nothing found.")
