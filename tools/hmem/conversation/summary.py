"""A conversation's essentials, picked word for word, and the note that keeps them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..base import clock
from ..base.files import locked
from ..recall.transcripts import Role, Speaker
from ..store import phrases
from ..store.change import changing
from ..store.note import Note
from ..text import sentences
from ..text.vocabulary import keywords
from .capture import Transcript

SOURCE = "summary"
UNATTENDED = "unattended"
"""The audience of changes that nobody asked for, so that a plain `hmem undo` never picks one."""
MOST_SENTENCES = 12
LONGEST_SENTENCE = 300
SENTENCES_READ = 40
"""Of one message: the rest of a long one is nearly always pasted material."""
_EXACT = re.compile(r"\d|[/\\`@]")


class Said(NamedTuple):
    speaker: str
    text: str


def essentials(transcript: Transcript, said: Sequence[Said]) -> list[Said]:
    """Without secrets, and without what has been forgotten."""
    blank = transcript.erased().blank
    texts = map(blank, transcript.listener.secrets.mask_all(one.text for one in said))
    clean = (Said(blank(one.speaker), text) for one, text in zip(said, texts, strict=True))
    return _chosen(one for one in clean if not phrases.is_blank(one.text))


def _chosen(conversation: Iterable[Said]) -> list[Said]:
    """The first request, the last answer, and the sentences most worth keeping, in the order they were said."""
    candidates = list(
        dict.fromkeys(
            Said(said.speaker, " ".join(span.text.split()))
            for said in conversation
            for span in sentences.split(said.text[: SENTENCES_READ * LONGEST_SENTENCE])[:SENTENCES_READ]
            if len(span.text) <= LONGEST_SENTENCE
        )
    )
    words = {said: keywords(said.text) for said in candidates}
    candidates = [said for said in candidates if len(words[said]) > 1]
    uses = Counter(word for said in candidates for word in words[said])

    def weight(said: Said) -> float:
        score = sum(uses[word] > 1 for word in words[said]) / len(words[said])
        if Speaker.parse(said.speaker).role == Role.USER and not said.text.endswith(("?", "？")):
            score += 1.5
        if _EXACT.search(said.text):
            score += 1
        return score

    front = sorted(candidates, key=weight, reverse=True)
    chosen = set(list(dict.fromkeys([*candidates[:1], *candidates[-1:], *front]))[:MOST_SENTENCES])
    return [said for said in candidates if said in chosen]


def refresh(transcript: Transcript, patience: float) -> None:
    """After turns were taken back."""
    if transcript.store.exists(_path(transcript)):
        write(transcript, patience)


def write(transcript: Transcript, patience: float, said: Sequence[Said] = ()) -> None:
    """One note a session, from its transcript. A later ending rewrites it, unless a person has edited it."""
    store = transcript.store
    points = essentials(transcript, said or [Said(turn.speaker, turn.text) for turn in transcript.turns()])
    if points or (store.exists(_path(transcript)) and store.exists(transcript.path())):
        store.create()
        with locked(store.lock_path, patience):
            # Something may have been erased while this waited for the lock.
            blank = transcript.erased().blank
            _write(transcript, [point for point in points if blank(point.text) == point.text])


def _write(transcript: Transcript, points: Sequence[Said]) -> None:
    store, target = transcript.store, transcript.path().removesuffix(".md")
    path = _path(transcript)
    # A wikilink in what was said must not become a relation of the summary.
    lines = [f"- [{said.speaker}] {said.text.replace('[[', '[ [')}" for said in points]
    if store.settings.capture_turns:
        lines += ["", f"- summary_of [[{target.rpartition('/')[2]}]]"]
    body = "\n".join(lines)
    with changing(store, SOURCE, f"Summarised {target}", audience=UNATTENDED) as change:
        if not store.exists(path):
            title = f"Summary of the conversation of {clock.stamp()[:10]}"
            facts = {"scope": transcript.scope, "type": SOURCE, "session": transcript.session, "digest": _digest(body)}
            change.write(Note.new(path, title, body, source=SOURCE, **facts))
        elif (old := store.read(path)).get("digest") == _digest(old.text) != _digest(body):
            change.write(old.with_body(body).with_meta(digest=_digest(body), modified=clock.stamp()))


def _path(transcript: Transcript) -> str:
    return f"{transcript.path().removesuffix('.md')}-summary.md"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:12]
