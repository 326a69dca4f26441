"""Holographic's facts, held against Hermes's two files."""

from collections.abc import Iterator

from ..base.errors import BadInput
from ..hermes import memory_files
from ..memory.audit.finding import NOTE, WARNING, Finding, Place
from ..memory.audit.survey import LONGEST_QUOTE, Leak, Survey
from ..text import hints
from . import holographic
from .holographic import LOW_TRUST, HolographicFact

_REMOVE = "Have the agent remove or update it with `fact_store`; the line number is its fact_id."


def check(survey: Survey) -> Iterator[Finding]:
    path = holographic.database(survey.home)
    try:
        facts = holographic.read(path) if path.exists() else []
    except BadInput as error:
        survey.cannot_read(path, error)
        return
    places = {}
    for fact in facts:
        text = survey.credentials.mask(fact.content)
        places[fact] = place = Place(survey.name(path), fact.id, text[:LONGEST_QUOTE])
        if text != fact.content:
            survey.leaks.append(Leak(place, "database"))
        if fact.trust < LOW_TRUST:
            yield Finding("low-trust", WARNING, f"Holographic trusts this fact at {fact.trust:.2f}.", _REMOVE, [place])
    if places:
        yield from _copies(survey, places)


def _copies(survey: Survey, places: dict[HolographicFact, Place]) -> Iterator[Finding]:
    """Holographic copies each `memory` add, and ignores every later replace and remove."""
    current = {entry for file in survey.files.values() for entry in memory_files.parse(file.text)}
    if mirrored := [place for fact, place in places.items() if fact.content in current]:
        message = f"Holographic mirrors {len(mirrored)} of the entries, as it does every add."
        yield Finding("duplicate", NOTE, message, "Nothing to do.", mirrored)
    kept = "\n".join(entry.text for entry in survey.paragraphs)
    others = [place for fact, place in places.items() if fact.may_be_mirror and place.text not in kept]
    dropped = {entry for change in survey.observed for file in change.files for entry in file.entries()[0]}
    successors = _successors(survey, others)
    unexplained = []
    for place in others:
        if successor := successors.get(place):
            yield Finding("stale-copy", WARNING, "Holographic keeps another version.", _REMOVE, [place, successor])
        elif place.text in dropped or place.text in survey.backed_up:
            yield Finding("stale-copy", WARNING, "Holographic keeps an entry that was removed.", _REMOVE, [place])
        else:
            unexplained.append(place)
    if unexplained:
        message = "These facts are in neither file: added with `fact_store`, or left behind by a remove."
        yield Finding("stale-copy", NOTE, message, "Remove any that is no longer true with `fact_store`.", unexplained)


def _successors(survey: Survey, facts: list[Place]) -> dict[Place, Place]:
    """For a fact, the sentence in the host's files that is nearly equal to it or has another number."""
    entries = [entry for entry in survey.paragraphs if entry.tier == "host"]
    found = {}
    for pair in hints.alike([*(entry.text for entry in entries), *(fact.text for fact in facts)]):
        if pair.first.text_number < len(entries) <= pair.second.text_number:
            entry, span = entries[pair.first.text_number], pair.first.span
            found[facts[pair.second.text_number - len(entries)]] = survey.place(entry, span.start, span.end)
    return found
