"""Conversations as JSON Lines: a turn a line, with `id`, `session`, `time`, `speaker` and `text`."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import astuple, replace
from datetime import datetime
from pathlib import Path

from ..base.decoding import read_lines
from ..base.errors import BadInput, HmemError
from ..base.files import locked
from ..recall import transcripts
from ..recall.transcripts import Turn
from ..store import erased, phrases
from ..store.note import Note
from .importing import ALREADY, Import

FOLDER = "transcripts"
FIELDS = ("id", "session", "time", "speaker", "text")
SHAPE = "A transcript has one JSON object a line, not an array, with times such as 2026-03-02T09:00:00."
LONGEST_NAME = 500
COMPARED = 1000
"""Characters of a turn's text that tell it from another with the same id."""


def bring(job: Import, path: Path) -> None:
    # The turns wait in a private file of SQLite's, so that only one conversation is in memory at a time.
    with contextlib.closing(sqlite3.connect("")) as waiting:
        waiting.execute(f"CREATE TABLE turns ({', '.join(FIELDS)})")
        waiting.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?)", map(astuple, _turns(job, path)))
        waiting.execute("CREATE INDEX by_session ON turns (session)")
        sessions = waiting.execute("SELECT session FROM turns GROUP BY session ORDER BY min(rowid)").fetchall()
        if not sessions and job.skipped:
            raise BadInput(f"{path} holds no turn. On {job.skipped[0]['item']}: {job.skipped[0]['reason']}. {SHAPE}")
        count = 0
        for session in job.progress(sessions):
            given = [Turn(*row) for row in waiting.execute("SELECT * FROM turns WHERE session = ?", session)]
            clean = transcripts.masked(given, job.change.credentials)
            count += sum(1 for before, after in zip(given, clean, strict=True) if before != after)
            try:
                _bring_session(job, clean)
            except HmemError as error:
                job.skip(f"session {clean[0].session}", str(error))
    if count:
        job.warnings.append(f"Secrets in {count:,} of the turns were masked; the source still holds them.")


def _turns(job: Import, path: Path) -> Iterator[Turn]:
    """A value may stand bare in one conversation and be called a password in a later one, so all are learnt first."""
    before = ""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                turn = _turn(line)
            except BadInput as error:
                job.skip(f"line {number}", str(error))
                continue
            job.change.credentials.mask_all([before, turn.text], cleared=1)
            before = turn.text[-500:]
            yield turn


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


def _bring_session(job: Import, turns: list[Turn]) -> None:
    store, scope, session = job.change.store, job.viewer.audience, turns[0].session
    forgotten = erased.of(store, scope, session)
    turns = [replace(turn, speaker=forgotten.blank(turn.speaker), text=forgotten.blank(turn.text)) for turn in turns]
    if any(phrases.BLANK in turn.text for turn in turns):
        job.warn_erased()
    paths: list[str] = []
    while card := job.known.get(transcripts.part_id(scope, session, len(paths) + 1)):
        paths.append(card.path)
    if not (new := _unseen(job, turns, list(map(store.read, paths)))):
        return
    with locked(store.lock_path):
        last = store.read(paths[-1]) if paths else None
        ending, *following = transcripts.parts(new, len(last.render().encode()) if last else transcripts.PART_BYTES)
        notes = [last.with_body(last.body + ending)] if last and ending else []
        for number, body in enumerate(following, len(paths) + 1):
            path = job.change.free_path(FOLDER, f"{session[:48]} {number}" if number > 1 else session)
            name = transcripts.part_id(scope, session, number)
            notes.append(transcripts.new_part(path, scope, session, body, "import", name))
        # Not `change.write`: read as one text, turns that hold no secret can seem to.
        job.change.wanted = {f"notes/{note.path}": note.render().encode("utf-8", "replace") for note in notes}
        job.store()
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
            job.skip(f"turn {turn.id}", ALREADY if name in earlier else "it is repeated")
        else:
            seen.add(name)
            new.append(turn)
    return new


def _mark(turn: Turn) -> tuple[str, ...]:
    return (turn.id, turn.time, turn.speaker, " ".join(turn.text.split())[:COMPARED])
