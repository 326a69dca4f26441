"""What does not belong in memory: secrets, logs, procedures and debris."""

from collections.abc import Iterator

from ...secrets.finder import MASK
from ...store.note import REVIEWED_TIERS, slug
from ...text.words import keywords
from ..reading import pairs
from ..reading.source import VARIABLE
from .finding import ERROR, NOTE, WARNING, Finding, Place
from .survey import Survey

_BY_HAND = "Store the value with `hmem secret set NAME`, write the name in its place, and rotate it."
_SECRET_REMEDIES = {
    "host": "`hmem tidy` moves the value to the env file and leaves its name. Then rotate it: it has been in prompts.",
    "backup": "Delete this copy, which Hermes saved when it found the file edited by hand, and rotate the secret.",
    "database": "Remove the fact with the agent's `fact_store` tool, and rotate the secret.",
}
_ARCHIVE = "If so, give it the verdict `archive`; if not, `keep`."
_VERDICTS = {"log": _ARCHIVE, "debris": _ARCHIVE, "procedure": "If so, give it the verdict `move`; if not, `keep`."}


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
            yield Finding(
                "secret", ERROR, "A credential is written out in plain text.", remedy, [place], ids=ids or None
            )
        else:
            remedy = "Give it the verdict `secret` or `no_secret`. Until then it stays where it is."
            yield Finding("secret", WARNING, "This may be a credential.", remedy, [place], ids=ids, guess=True)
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
            yield Finding("pointer", NOTE, message, remedy, [place], ids=[passage.id], guess=True)


def misfiled(survey: Survey) -> Iterator[Finding]:
    disputed = pairs.disputed(survey.pairs)
    for text, entry in zip(survey.texts, survey.entries, strict=True):
        for passage in (passage for passage in text.passages if not passage.verdict):
            leaves = passage.id not in disputed and survey.reading.is_sure_log(passage)
            remedy = "`hmem tidy` moves it to the archive." if leaves else _VERDICTS.get(passage.role, "")
            if found := _misfiled(passage.role, passage.text, remedy, entry.place(passage.start, passage.end)):
                yield found._replace(ids=[passage.id])
        for part in entry.passages if entry.tier in REVIEWED_TIERS else ():
            # Reference blocks and records are where procedures are meant to go.
            if part.role == "log" or (part.role == "procedure" and entry.tier == "system"):
                place = entry.place(part.start, part.end)
                yield from filter(None, [_misfiled(part.role, part.text, "Take it out of the note.", place)])


def _misfiled(role: str, text: str, remedy: str, place: Place) -> Finding | None:
    if role == "log":
        return Finding("stale", WARNING, "This looks like a log, not a lasting fact.", remedy, [place], guess=True)
    if role == "procedure":
        remedy += f" It could become a skill, such as `{slug(' '.join(keywords(place.text)[:3]))}`."
        message = "This looks like a procedure, which takes up room in every prompt."
        return Finding("procedure", WARNING, message, remedy, [place], guess=True)
    if role == "debris" and "§" not in text:
        return Finding(
            "separator", NOTE, "This looks left over from a template or an import.", remedy, [place], guess=True
        )
    return None
