"""Of a long note, history keeps the frontmatter and only the lines that changed, each run with its neighbours.

An excerpt is plain text like any snapshot, so that it stands alone and can be erased from or masked in the same way.
"""

import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..text import sentences
from .note import FRONTMATTER
from .snapshot import Snapshot

GAP = "\n\x1e\n"
"""Stands before each run."""
LONG = 2000
LONG_LINE = 400
MOST_COMPARED = 5000
"""Comparing more lines than this could take minutes, so they count as one run."""

_FIRST_MARK = 0x100000


def cut(before: Snapshot, after: Snapshot) -> tuple[Snapshot, Snapshot, list[int]] | None:
    """Both excerpts, and where in the body each run of `after` begins. None if the whole is to be kept."""
    texts = (before.text, after.text)
    plain = before.encoding == after.encoding == "utf-8" and not any(re.search("[\r\ufeff\x1e]", t) for t in texts)
    if not plain or min(map(len, texts)) < LONG:
        return None
    held: list[dict[str, Any]] = []
    (old_head, old_body), (new_head, new_body) = (_apart(_marked(side, held)) for side in (before, after))
    runs = list(_runs(_pieces(old_body), _pieces(new_body)))
    old_text = GAP.join([old_head, *(old for old, _, _ in runs)])
    new_text = GAP.join([new_head, *(new for _, new, _ in runs)])
    if 2 * len(new_text) > len(after.text) or not all(new for _, new, _ in runs):
        return None
    return _unmarked(before, old_text, held), _unmarked(after, new_text, held), [at for _, _, at in runs]


def head(excerpt: str) -> str:
    return excerpt.partition(GAP)[0]


def reverted(body: str, before: str, after: str, places: list[int]) -> str | None:
    """The body with each run as it was. None if one has been edited since, or can no longer be told from another."""
    olds, news = before.split(GAP)[1:], after.split(GAP)[1:]
    if not len(olds) == len(news) == len(places):
        return None
    parts, done = [], 0
    for old, new, at in zip(olds, news, places, strict=True):
        if not body.startswith(new, at):
            at = body.find(new) if body.count(new) == 1 else -1
        if at < done:
            return None
        parts += [body[done:at], old]
        done = at + len(new)
    return "".join(parts) + body[done:]


def edited(snapshot: Snapshot, edit: Callable[[str], str]) -> Snapshot:
    """The snapshot with its text edited. The secrets that are left in it keep their places."""
    held: list[dict[str, Any]] = []
    text = _marked(snapshot, held)
    return snapshot if (result := edit(text)) == text else _unmarked(snapshot, result, held)


def _marked(snapshot: Snapshot, held: list[dict[str, Any]]) -> str:
    """The text with one private character for each secret, which is added to `held`."""
    text = snapshot.text
    for secret in reversed(snapshot.secrets):
        if (which := secret | {"at": 0}) not in held:
            held.append(which)
        text = text[: secret["at"]] + chr(_FIRST_MARK + held.index(which)) + text[secret["at"] :]
    return text


def _unmarked(like: Snapshot, text: str, held: list[dict[str, Any]]) -> Snapshot:
    if not held:
        return replace(like, text=text)
    marks = re.compile(f"[{chr(_FIRST_MARK)}-{chr(_FIRST_MARK + len(held) - 1)}]")
    found = enumerate(marks.finditer(text))
    secrets = [held[ord(mark[0]) - _FIRST_MARK] | {"at": mark.start() - count} for count, mark in found]
    return replace(like, text=marks.sub("", text), secrets=secrets)


def _apart(text: str) -> tuple[str, str]:
    end = match.end() if (match := FRONTMATTER.match(text)) else 0
    return text[:end], text[end:]


def _pieces(body: str) -> list[str]:
    """Lines, each with the blank ones after it; of a long line, its sentences."""
    lines = re.findall(r"[^\n]*\n+|[^\n]+", body)
    parts = (sentences.pieces(line) if len(line) > LONG_LINE else [line] for line in lines)
    return [piece for pieces in parts for piece in pieces if piece]


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[str, str, int]]:
    start = _alike(old, new)
    end = _alike(old[start:][::-1], new[start:][::-1])
    if old == new:
        return
    start, end = max(start - 1, 0), max(end - 1, 0)
    at = sum(map(len, new[:start]))
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > MOST_COMPARED or min(len(old), len(new)) <= 2:
        yield "".join(old), "".join(new), at
        return
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield "".join(old[old_start:old_end]), "".join(new[new_start:new_end]), at + sum(map(len, new[:new_start]))


def _alike(one: list[str], other: list[str]) -> int:
    """How many pieces the two begin with in common."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
