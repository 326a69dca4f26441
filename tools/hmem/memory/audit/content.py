"""What does not belong in memory: secrets, logs and a template's leftovers."""

from collections.abc import Iterator

from ...secrets.finder import MASK
from ...store.kinds import REVIEWED_TIERS
from ...text import hints, passages
from ..reading.source import VARIABLE
from .finding import ERROR, NOTE, TIDY, WARNING, Action, Finding, Place
from .survey import Survey

_BY_HAND = "Store the value with `hmem secret set NAME`, write the name in its place, and rotate it."
_SECRET_REMEDIES = {
    "host": "`hmem tidy` moves the value to the env file and leaves its name. Then rotate it: it has been in prompts.",
    "backup": "Delete this copy, which Hermes saved when it found the file edited by hand, and rotate the secret.",
    "database": "Remove the fact with the agent's `fact_store` tool, and rotate the secret.",
}
_HINTED = {
    "log": ("stale", WARNING, "This looks like a log, not a lasting fact."),
    "debris": ("separator", NOTE, "This looks left over from a template or an import."),
}
_ARCHIVE = "If so, give it the verdict `archive`; if not, `keep`."


def secrets(survey: Survey) -> Iterator[Finding]:
    shown = {passage: survey.reading.shown(passage.text) for passage in survey.reading.passages}
    for place, holder, sure in survey.leaks:
        own = (passage for passage in shown if holder == "host" and place.file.endswith(passage.file))
        ids = [
            passage.id
            for passage in own
            if MASK in (text := shown[passage]) and (text in place.text or place.text in text)
        ]
        if sure:
            remedy = _SECRET_REMEDIES.get(holder, _BY_HAND)
            message, actions = "A credential is written out in plain text.", TIDY if holder == "host" else ()
            yield Finding("secret", ERROR, message, remedy, [place], ids=ids or None, actions=actions)
        else:
            remedy = "Give it the verdict `secret` or `no_secret`. Until then it stays where it is."
            leads = {passage.id: shown[passage].partition(MASK)[0].strip() for passage in shown if passage.id in ids}
            answers = [Action("It is a secret", {"secret": leads}), Action("It is no secret", {"no_secret": ids})]
            message = "This may be a credential."
            yield Finding(
                "secret", WARNING, message, remedy, [place], ids=ids, guess=True, actions=answers if ids else ()
            )
    for name in survey.credentials.false_alarms():
        for passage in (
            passage for passage in shown if name in (m[1] or m[2] for m in VARIABLE.finditer(passage.text))
        ):
            message = (
                f"{name} holds an ordinary word, a path or a name, and was probably taken for a secret by mistake."
            )
            place = Place(
                f"memories/{passage.file}",
                survey.reading.sources[passage.file].lines[passage.entry - 1],
                shown[passage],
            )
            remedy = "If so, the verdict `no_secret` puts its text back."
            restore = [Action("Put the text back", {"no_secret": [passage.id]})]
            yield Finding("pointer", NOTE, message, remedy, [place], ids=[passage.id], guess=True, actions=restore)


def hinted(survey: Survey) -> Iterator[Finding]:
    for paragraph in survey.paragraphs:
        for passage in paragraph.passages:
            if passage.hint:
                place = survey.place(paragraph, passage.start, passage.end)
                kind, severity, message = _HINTED[passage.hint]
                ids = [passage.id]
                actions = [Action("Archive it", {"archive": ids}), Action("Keep it", {"keep": ids})]
                yield Finding(kind, severity, message, _ARCHIVE, [place], ids=ids, guess=True, actions=actions)
        if paragraph.tier in REVIEWED_TIERS:
            for part in passages.cut(paragraph.text):
                if hints.is_progress(part.text):
                    place = survey.place(paragraph, part.start, part.end)
                    kind, severity, message = _HINTED["log"]
                    yield Finding(kind, severity, message, "If so, take it out of the note.", [place], guess=True)
