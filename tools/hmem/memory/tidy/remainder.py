"""What is left of an entry when some of its passages have gone."""

from collections.abc import Sequence

from ...text import hints, passages, sentences
from .plan import PlanStep


def subject(text: str) -> str | None:
    """The text's label, unless that is only a date, a word such as "Status", or a template's empty field."""
    label = passages.label(text)
    if label is None or hints.is_log_label(label) or hints.is_leftover(text):
        return None
    return label


def of(entry: str, steps: Sequence[PlanStep], limit: int) -> list[str]:
    """The entry without the steps that leave; several entries if it is longer than Hermes will edit."""
    kept = _staying_text(entry, steps)
    if not kept:
        return []
    # "Transcripts: <steps>. Speakers are in capitals." must not lose its subject with the steps.
    named = None if steps[0].stays else subject(steps[0].text)
    if named and not passages.label(kept):
        kept = f"{named}: {kept}"
    return [kept] if len(kept) <= limit else _split_to_fit(kept, limit)


def _staying_text(entry: str, steps: Sequence[PlanStep]) -> str:
    """Where text is taken out, a line break around it is kept in preference to a space."""
    kept, position, gap = "", 0, ""
    for step in steps:
        start = entry.index(step.text, position)
        space, position = entry[position:start], start + len(step.text)
        if "\n" not in gap:
            needs_no_space = kept.endswith(("。", "！", "？"))
            gap = space if space or needs_no_space else gap
        if step.stays:
            kept = kept + gap + step.text if kept else step.text
            gap = ""
    return kept


def _split_to_fit(text: str, limit: int) -> list[str]:
    """A list stays with its heading, unless even that is too long."""
    parts = []
    for passage in passages.cut(text):
        fitting = [passage] if len(passage.text) <= limit else sentences.split(passage.text)
        parts += [part.text for part in fitting]
    return parts
