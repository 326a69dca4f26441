"""What does not belong in memory: secrets, logs, procedures and debris."""

from collections.abc import Iterator

from ..store.note import slug
from ..text.words import keywords
from .finding import ERROR, NOTE, WARNING, Finding
from .survey import Survey

_BY_HAND = "Store the value with `hmem secret set NAME`, write the name in its place, and rotate it."
_SECRET_REMEDIES = {
    "host": "`hmem tidy` moves the value to the env file and leaves its name. Then rotate it: it has been in prompts.",
    "backup": "Delete this copy, which Hermes saved when it found the file edited by hand, and rotate the secret.",
    "database": "Remove the fact with the agent's `fact_store` tool, and rotate the secret.",
}
# Reference blocks and tidy's notes are where procedures are meant to go.
_ALWAYS_LOADED = ("host", "system")


def secrets(survey: Survey) -> Iterator[Finding]:
    for place, holder in survey.leaks:
        remedy = _SECRET_REMEDIES.get(holder, _BY_HAND)
        yield Finding("secret", ERROR, "A credential is written out in plain text.", remedy, [place])


def misfiled(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if entry.tier in ("soul", "note"):
            continue
        ours = entry.tier != "host"
        for passage in entry.passages:
            where = [entry.place(passage.start, passage.end)]
            if passage.role == "log":
                remedy = "Take it out of the note." if ours else "`hmem tidy` moves it to the archive."
                yield Finding("stale", WARNING, "A log or status snapshot, not a lasting fact.", remedy, where)
            elif passage.role == "procedure" and entry.tier in _ALWAYS_LOADED:
                name = slug(" ".join(keywords(passage.text)[:3]))
                remedy = f"Ask the agent to draft it as a skill, such as `{name}`."
                remedy += "" if ours else " Until then, `hmem tidy` moves it to a note."
                yield Finding("procedure", WARNING, "A procedure takes up room in every prompt.", remedy, where)
            elif passage.role == "debris" and not ours and "§" not in passage.text:
                message = "Left over from a template or an import; it states no fact."
                yield Finding("separator", NOTE, message, "`hmem tidy` moves it to the archive.", where)
