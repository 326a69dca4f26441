"""Where a text still stands after a redaction."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..base.decoding import read_bytes, verbatim
from ..base.errors import HmemError
from ..base.files import TEMPORARY
from ..base.state import State
from ..hermes import memory_files
from ..store import catalog, erased, facts, frontmatter, history, moved, oddities, projects, verdicts
from ..store.folder import Store
from ..store.history import HOST_FILES
from ..store.kinds import REVIEWED_TIERS, dropped_from
from ..store.note import FRONTMATTER, NOTE_LIMIT
from ..store.redact import Contents, Matcher
from ..store.rewriting import Rewrite
from ..store.scope import Viewer
from ..store.steps import NOTES, as_note

TEXT_FILES = (".md", ".markdown", ".txt", ".json", ".jsonl", ".canvas", ".base", ".csv", ".log", ".bak", ".yaml")
_BOOKKEEPING = (
    *("scope", "created", "modified", "session", "digest", "limit"),
    *("replaces", "removes", "approved_by", "approved_at", "rejected_by", "rejected_at"),
)
_OUR_WORDS = {
    "tier": (*REVIEWED_TIERS, "note", "transcript", "archive"),
    "status": ("pending", "approved", "rejected", "applied", "unreviewed"),
    "type": ("note", "memory", "summary"),
    "priority": ("explicit",),
    "source": (
        *map(dropped_from, memory_files.FILE_NAMES),
        moved.SOURCE,
        "summary",
        "conversation",
        "import",
        "write",
        "agent",
        "user",
        "task",
    ),
}
OUR_KEYS = ("id", "title", "permalink", "label", "tags", "aliases", "arrival", *_OUR_WORDS)
_HERMES_FOLDERS = ("logs", "sessions", "pending", "cron")
_WORDLESS = ("FORMAT", "config.yaml", "store.lock", Path(State.SEEN).name, State.ERASED, State.LIMITS, State.WORKSPACES)


def places(contents: Contents, rewrite: Rewrite, matcher: Matcher, holds: Callable[[str], bool]) -> list[str]:
    """Each that `holds` after the rewrite, or could not be looked into. Another user's is not named; a group's is."""
    store, viewer = contents.store, matcher.viewer or Viewer()

    def has(name: str, text: str, *, is_live: bool) -> bool:
        if not (name in HOST_FILES or name.startswith(NOTES)) or not holds(_prose(name, text)):
            return False
        note = as_note(name, text)
        is_seen = note is None or note.scope in viewer.scopes or (viewer.is_owner and note.scope.startswith("chat:"))
        return matcher.reaches(note) or (is_live and is_seen)

    texts = {name: data.text for name, data in contents.files.items() if name not in rewrite.files}
    texts |= {name: verbatim(data).text for name, data in rewrite.files.items() if data}
    found = [name for name, text in texts.items() if has(name, text, is_live=True)]
    for record in reversed({record.id: record for record in (*contents.records, *rewrite.records)}.values()):
        sides = ((file.name, side.readable) for file in record.files for side in (file.before, file.after) if side)
        is_named = record.audience == viewer.audience and holds(record.summary)
        if is_named or any(has(*side, is_live=False) for side in sides):
            found.append(history.place_of(record.id))
    if not viewer.is_owner:
        return found
    for name, file in _others(contents):
        is_closed = name.startswith(NOTES) and name.endswith(".md") and not os.access(file, os.R_OK)
        # A ledger knows each shared note by a hash of its last version, as the remote's own history does.
        is_ledger = name == State.SYNCED and any(name.removeprefix(NOTES) in _text(file) for name in rewrite.files)
        if is_closed or is_ledger or holds(f"{name.partition('/')[2]}\n\n{_text(file)}"):
            found.append(name)
    return found + [NOTES + path for path in oddities.passed_over(store).unreadable]


def finish(store: Store, rewrite: Rewrite, marks: Iterable[erased.Marks], still_in: list[str]) -> None:
    """What every erasure does besides: it leaves its marks, and clears away what might hold any text."""
    # The ids of what was lately recalled may end in a hash.
    rewrite.files = erased.with_marks(store.home, marks) | rewrite.files | {f"own/{State.RECALLED}": None}
    catalog.read_again(store, [name.removeprefix(NOTES) for name in still_in if name.startswith(NOTES)])
    for top in (store.state, store.folder, store.home.path / "memories"):
        for file in top.rglob(f"*{TEMPORARY}"):
            file.unlink(missing_ok=True)


def _others(contents: Contents) -> Iterator[tuple[str, Path]]:
    """What is in the store but is no note or record that can be read, and what lies beside it."""
    store, home = contents.store, contents.store.home
    known = {store.folder / name.removeprefix(NOTES) for name in contents.files}
    known |= {history.path_of(store, record.id) for record in contents.records}
    known |= {*verdicts.files(store), *facts.files(home)}
    tops = {store.folder: NOTES, store.state: ""}
    if store.project is None:
        tops |= {one.path: f"projects/{one.id}/notes/" for one in projects.listed(store)}
    for top, prefix in tops.items():
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if name != ".git" and Path(folder, name) not in tops)
            for file in (Path(folder, name) for name in sorted(names) if not name.startswith("index.db")):
                if file not in known and not file.name.endswith(TEMPORARY) and (prefix or file.name not in _WORDLESS):
                    yield prefix + file.relative_to(top).as_posix(), file
    if store.project is None:
        yield from ((f"memories/{file.name}", file) for file in memory_files.backups(home))
        yield "SOUL.md", home.path / "SOUL.md"
        for file in (file for folder in _HERMES_FOLDERS for file in sorted((home.path / folder).rglob("*.*"))):
            yield file.relative_to(home.path).as_posix(), file


def is_bookkeeping(key: str, value: object) -> bool:
    """Whether the store put this in a note's frontmatter, and depends on it."""
    return key in _BOOKKEEPING or value in _OUR_WORDS.get(key, ())


def _prose(name: str, text: str) -> str:
    """A note's name and all that somebody wrote in it."""
    if name in HOST_FILES:
        return text
    if match := FRONTMATTER.match(text):
        entries = ((key, lines, lines.partition(":")[2].strip()) for key, lines in frontmatter.entries(match[1]))
        own = (value if key in OUR_KEYS else lines for key, lines, value in entries if not is_bookkeeping(key, value))
        text = "\n".join([*own, text[match.end() :]])
    return f"{name.removeprefix(NOTES)[:-3]}\n\n{text}"


def _text(file: Path) -> str:
    """Empty for an attachment, and for what cannot be read."""
    with contextlib.suppress(OSError, HmemError):
        if file.suffix.lower() in TEXT_FILES or ".bak" in file.name:
            text = verbatim(read_bytes(file, 10 * NOTE_LIMIT)).text
            return text.replace("\\n", "\n") if file.suffix in (".json", ".jsonl", ".canvas") else text
    return ""
