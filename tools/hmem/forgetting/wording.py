"""A forgetting as a person reads it, and their answer as they type it."""

import re

from ..base.errors import BadInput
from ..notes.candidates import visible
from ..store.phrases import BLANK
from .forget import SUGGESTED, Choice, Forgetting
from .mentions import What

LONGEST_TEXT = 300
MOST_PLACES = 3


def listed(choice: Choice) -> str:
    """A mention shows what goes in full, since nothing is erased unseen."""
    text = choice.text if choice.what in SUGGESTED else _clipped(choice.text, 2 * LONGEST_TEXT)
    lines = [
        f"{choice.number}. {'' if choice.taken else '(optional) '}{choice.label}{': ' if choice.label else ''}{text}"
    ]
    present = [one for one in choice.mentions if one.kind != "history"]
    if choice.what not in (What.AROUND, What.TURNS, What.CONVERSATION):
        for one in (present or choice.mentions[:1])[:MOST_PLACES]:
            remains = _clipped(one.remains, LONGEST_TEXT) if re.search(r"\w", one.remains.replace(BLANK, "")) else ""
            lines.append(f"   {one.place} ({one.kind}) " + (f"keeps: {remains}" if remains else "keeps no part"))
        if others := len(choice.mentions) - len(lines) + 1:
            lines.append(f"   and the same in {others:,} more place(s), history included")
    return visible("\n".join(lines))


def consequences(forgetting: Forgetting, removal: str = "will be removed") -> list[str]:
    gone = [f"{name} {removal}: nothing else stood in it." for name in forgetting.removed]
    return [visible(line) for line in (*gone, *(f"{place} may still hold it." for place in forgetting.still_in))]


def outcome(done: Forgetting) -> list[str]:
    """What search can still find is shown, so that a partial result does not pass for a whole one."""
    told = f"Erased {len(done.taken):,} mention(s) for good." if done.taken else "The store had no mention to erase."
    left = [visible(f"Not erased: {_clipped(one.text, LONGEST_TEXT)}") for one in done.left]
    advice = ["To erase those too, list it again."] if left else []
    return [told, *left, *advice, *consequences(done, "was removed")]


def answer_for(forgetting: Forgetting, choices: list[Choice]) -> str:
    """What follows --take. With nothing suggested, the first number stands as an example."""
    numbers = [choice.number for choice in choices if choice.taken] or [1]
    return f"{forgetting.listing}:{numbers[0]}" + (f"-{numbers[-1]}" if numbers[1:] else "")


def parsed(answer: str) -> tuple[str, set[int]]:
    """The listing's code and the numbers."""
    code, _, given = answer.partition(":")
    if not re.fullmatch(r"[0-9a-f]{4}", code):
        raise BadInput("Nothing was erased. After --take, give the code and the numbers as the list shows them.")
    return code, numbers(given)


def numbers(text: str) -> set[int]:
    if not re.fullmatch(r"(?:\d{1,5}(?:[-–]\d{1,5})?(?:[, ]+|$))+", text):
        raise BadInput("Nothing was erased. Give numbers from the list, such as 1,3,5-7.")
    ranges = (sorted((int(first), int(last or first))) for first, last in re.findall(r"(\d+)(?:[-–](\d+))?", text))
    return {number for first, last in ranges for number in range(first, last + 1)}


def _clipped(text: str, longest: int) -> str:
    """Around the first gap."""
    start = max(0, text.find(BLANK) - longest // 2) if len(text) > longest else 0
    return ("… " if start else "") + text[start : start + longest] + (" …" if text[start + longest :] else "")
