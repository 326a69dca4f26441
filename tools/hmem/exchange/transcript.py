"""Conversations as JSON Lines: a turn a line, with `id`, `session`, `time`, `speaker` and `text`."""

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from ..base.decoding import MIB, read_text
from ..base.errors import BadInput, HmemError
from ..recall import transcripts
from ..recall.transcripts import Turn
from ..store.note import Note
from .importing import Import

FOLDER = "transcripts"
FILE_LIMIT = 1024 * MIB
FIELDS = ("id", "session", "time", "speaker", "text")
SHAPE = "A transcript has one JSON object a line, not an array, with times such as 2026-03-02T09:00:00."
LONGEST_NAME = 500
COMPARED = 1000
"""Characters of a turn's text that tell it from another with the same id."""


def bring(job: Import, path: Path) -> None:
    given = list(_turns(job, path))
    if not given and job.skipped:
        raise BadInput(f"{path} holds no turn. On {job.skipped[0]['item']}: {job.skipped[0]['reason']}. {SHAPE}")
    clean = transcripts.masked(given, job.change.credentials)
    if count := sum(1 for before, after in zip(given, clean, strict=True) if before != after):
        job.warnings.append(f"Secrets in {count:,} of the turns were masked; the source still holds them.")
    sessions: dict[str, list[Turn]] = {}
    for turn in clean:
        sessions.setdefault(turn.session, []).append(turn)
    for session in job.progress(list(sessions)):
        try:
            _bring_session(job, sessions[session])
        except HmemError as error:
            job.skip(f"session {session}", str(error))


def _turns(job: Import, path: Path) -> Iterator[Turn]:
    for number, line in enumerate(read_text(path, FILE_LIMIT).split("\n"), 1):
        if line.strip():
            try:
                yield _turn(line)
            except BadInput as error:
                job.skip(f"line {number}", str(error))


def _turn(line: str) -> Turn:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        raise BadInput("not JSON") from None
    if not isinstance(data, dict):
        raise BadInput("not a JSON object")
    if lacking := [key for key in FIELDS if type(data.get(key)) not in (str, int) or not str(data[key]).strip()]:
        raise BadInput(f"no {' or '.join(lacking)}")
    turn = Turn(*(str(data[key]).encode("utf-8", "replace").decode() for key in FIELDS))
    if max(len(turn.id), len(turn.session), len(turn.speaker)) > LONGEST_NAME:
        raise BadInput(f"its id, session or speaker is over the limit of {LONGEST_NAME} characters")
    try:
        datetime.fromisoformat(turn.time)
    except ValueError:
        raise BadInput("its time is not ISO 8601") from None
    return turn


def held_parts(job: Import, scope: str, session: str) -> list[Note]:
    """The notes in which the store already has this conversation."""
    held: list[Note] = []
    while card := job.known.get(transcripts.part_id(scope, session, len(held) + 1)):
        held.append(job.change.store.read(card.path))
    return held


def _bring_session(job: Import, turns: list[Turn]) -> None:
    scope, session = job.viewer.audience, turns[0].session
    held = held_parts(job, scope, session)

    def place(number: int) -> str:
        return job.change.free_path(FOLDER, f"{session[:48]} {number}" if number > 1 else session)

    add_turns(job, scope, _unseen(job, turns, held), held, place)


def add_turns(job: Import, scope: str, new: list[Turn], held: list[Note], place: Callable[[int], str]) -> None:
    """Go on with the conversation whose notes are `held`. The turns must be masked; `place` names a new note."""
    if not new:
        return
    session = new[0].session
    used = len(held[-1].render().encode()) if held else transcripts.PART_BYTES
    ending, *following = transcripts.parts(new, used)
    notes = [held[-1].with_body(held[-1].body + ending)] if ending else []
    for number, body in enumerate(following, len(held) + 1):
        name = transcripts.part_id(scope, session, number)
        notes.append(transcripts.new_part(place(number), scope, session, body, "import", name))
    for note in notes:
        # Not `change.write`: read as one text, turns that hold no secret can seem to, and all of them would be refused.
        job.change.store.locate(note.path)
        job.change.wanted[f"notes/{note.path}"] = note.render().encode("utf-8", "replace")
    job.imported += len(new)


def _unseen(job: Import, turns: list[Turn], held: list[Note]) -> list[Turn]:
    """Two files may both count their sessions and turns from 1, so a turn is known by more than its id."""
    stored = [turn for note in held for turn in transcripts.turns_of(note)]
    # Masked again, since a value may have become known only now.
    seen = set(map(_mark, transcripts.masked(stored, job.change.credentials)))
    earlier = set(seen)
    new = []
    for turn in turns:
        if (name := _mark(turn)) in seen:
            job.skip(f"turn {turn.id}", "already imported" if name in earlier else "it is repeated")
        else:
            seen.add(name)
            new.append(turn)
    return new


def _mark(turn: Turn) -> tuple[str, ...]:
    return (turn.id, turn.time, turn.speaker, " ".join(turn.text.split())[:COMPARED])
