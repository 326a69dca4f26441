"""What a person does to one fact that they have before them: look into it, reword it, keep it or let it move.

A fact is named by its note and by the text that was shown. So whatever has changed since is refused, not overwritten.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..base.decoding import verbatim
from ..base.errors import BadInput, Refused
from ..base.files import locked
from ..hermes import memory_files
from ..notes.operations import Notebook
from ..recall import listing, traits
from ..secrets.finder import MASK
from ..store import catalog, facts, moved, verdicts
from ..store.change import Change
from ..store.credentials import WAY_OUT, Credentials
from ..store.folder import Store
from ..store.kinds import LISTS_OF_ENTRIES, Kind
from ..store.note import Note
from ..store.scope import Viewer
from ..store.verdicts import KEEP
from . import corrections
from .corrections import Old
from .judgement import Judgement
from .reading import index_entry
from .reading.judging import Verdicts
from .reading.memory import Reading
from .tidy import report, run, topic_notes

STALE = "That has changed since it was shown, so nothing was done. Look at it again."
LONGEST = 20_000
"""Of a longer document only the start is shown."""


@dataclass(frozen=True)
class Wording:
    text: str
    ended: str


@dataclass(frozen=True)
class Sheet:
    """All that is known of one fact or document, with secrets masked."""

    path: str
    kind: Kind
    title: str
    text: str
    status: str
    workspace: str
    first_day: str
    is_editable: bool = False
    is_cut: bool = False
    source: str = ""
    conversation: str = ""
    speaker: str = ""
    verdict: str = ""
    topic: str = ""
    cues: Sequence[str] = ()
    until: str = ""
    earlier: Sequence[Wording] = ()


@dataclass(frozen=True)
class Done:
    message: str
    change: str | None = None
    """What `undo` takes."""
    remarks: Sequence[str] = ()


def sheet(notebook: Notebook, path: str, words: str) -> Sheet:
    """Where a note is a list of entries, `words` are the entry or a part of it."""
    store, credentials = notebook.store, Credentials(notebook.store.home)
    note = catalog.find(store, notebook.viewer, path, or_memory=True)
    shown = shown_texts(store, note)
    fitting = [text for text in shown if note.kind not in LISTS_OF_ENTRIES or words in shown[text]]
    if not fitting:
        raise Refused(STALE)
    text, mask, status = min(fitting, key=len), credentials.mask, traits.status_of(note)
    is_fact = traits.kind_of(note) == traits.FACT or note.kind == Kind.BLOCK
    found = Sheet(
        path=note.path,
        kind=note.kind,
        title=mask(f"{note.title}\n\n{note.text[:LONGEST]}").partition("\n\n")[0],
        text=shown[text][:LONGEST],
        status=status,
        workspace=_workspace_of(note),
        first_day=traits.date_of(note, "")[:10],
        is_editable=is_fact and status in ("unreviewed", "approved", traits.EXPIRED) and len(text) <= LONGEST,
        is_cut=len(shown[text]) > LONGEST,
    )
    if note.kind in LISTS_OF_ENTRIES:
        fact = facts.of(store.home, mask(text))
        day = next((item.day for item in moved.items(note.body) if item.text == text), "")
        found = replace(found, first_day=fact.first_day or day, conversation=fact.conversation, verdict=fact.action)
        name, speaker, cues, until = fact.id, fact.speaker, fact.cues, fact.until
        topic = fact.topic or (note.title if note.kind == Kind.MOVED else topic_notes.default_topic(found.text))
    else:
        found = replace(found, source=mask(note.source), conversation=note.get("conversation", note.get("session")))
        name, speaker, cues, until = note.id, note.get("speaker"), note.listed("cues"), note.get("until")
        topic = note.get("topic")
    endings = listing.earlier_wordings(store, notebook.viewer, name) if found.is_editable else []
    earlier = [Wording(mask(one.text, unattended=True), one.time[:10]) for one in endings]
    return replace(
        found, speaker=mask(speaker), topic=mask(topic), cues=list(map(mask, cues)), until=until, earlier=earlier
    )


def reword(notebook: Notebook, path: str, shown: str, text: str, *, source: str) -> Done:
    old, text = _exactly(notebook, path, shown), text.replace("\r\n", "\n").strip()
    if not text:
        raise BadInput("The new wording is empty. To be rid of the fact, forget it.")
    if text == shown:
        raise Refused("It already says that.")
    if text.count(MASK) > old.text.count(MASK):
        raise Refused(f"{MASK} hides a value, which saving would lose. {WAY_OUT}")
    if traits.status_of(old.note) in (traits.RETIRED, traits.WITHDRAWN, traits.ARCHIVED):
        raise Refused("That wording has ended. Edit the fact that holds now.")
    # Seen from all workspaces at once, another's fact of the same words would be taken for this one.
    own = replace(notebook, viewer=Viewer(notebook.viewer.audience, _workspace_of(old.note) or None))
    done = corrections.correct(own, old, text, Judgement(), source, widen=False)
    return Done("The new wording waits for your approval." if done.get("proposed") else "Saved.", done["change"])


def keep_in_prompt(notebook: Notebook, path: str, shown: str) -> Done:
    """An entry that has moved to a note comes back."""
    with locked(notebook.store.lock_path):
        old = _exactly(notebook, path, shown)
        if old.note.kind == Kind.MOVED:
            return _bring_back(notebook, old)
        return _judge(notebook, Verdicts(keep=[_id_of(notebook, old)]), "It stays in every prompt.")


def let_move(notebook: Notebook, path: str, shown: str, topic: str) -> Done:
    with locked(notebook.store.lock_path):
        given = Verdicts(move={topic: [_id_of(notebook, _exactly(notebook, path, shown))]})
        return _judge(notebook, given, "It moves to a note once its room is needed.")


def fingerprint(store: Store) -> str:
    """Differs whenever Hermes's files do. An id lasts through edits, so it alone does not show that it is stale."""
    mask = Credentials(store.home).mask
    return verdicts.key(*(mask(file.text) for file in memory_files.read_both(store.home).values()))


def settle(notebook: Notebook, given: Verdicts | None, seen: str) -> Done:
    """Act on a finding, unless memory has changed since its `fingerprint` was taken. With no verdicts, a whole tidy."""
    with locked(notebook.store.lock_path):
        if fingerprint(notebook.store) != seen:
            raise Refused(STALE)
        if given:
            return _judge(notebook, given, "Settled.")
        tidy = run.apply(notebook.store, viewer=notebook.viewer)
    return Done("Tidied." if tidy.change else "Nothing to tidy.", tidy.change, [*report.done(tidy), *tidy.warnings])


def _judge(notebook: Notebook, given: Verdicts, message: str) -> Done:
    """As when the agent judges, nothing moves for room."""
    tidy = run.apply(notebook.store, 100, verdicts=given, viewer=notebook.viewer)
    return Done(message, tidy.change, [*report.done(tidy), *tidy.warnings] if tidy.steps else [])


def _bring_back(notebook: Notebook, old: Old) -> Done:
    home = notebook.store.home
    with notebook.changing("tidy", "Brought a moved entry back into the prompt", host=True) as change:
        fact = facts.of(home, change.credentials.mask(old.text))
        target = fact.target or "memory"
        if not home.config.shows(target):
            raise Refused(f"{memory_files.FILE_NAMES[target]} is switched off in Hermes, so it is in no prompt.")
        corrections.check_entry(home, old.text)
        files = {name: memory_files.parse(file.text) for name, file in memory_files.read_both(home).items()}
        rest = moved.as_file(moved.without(old.note, [old.text]))
        for name, entries in files.items():
            kept = entries if rest else _without_topic(change, name, entries, old.note)
            if name == target:
                corrections.put_entries(change, name, list(dict.fromkeys([*kept, old.text])), old.text)
            elif kept != entries:
                change.set_entries(name, kept)
        change.wanted[f"notes/{old.note.path}"] = rest
        kept_fact = replace(fact, verdict=KEEP, parts={}, judge=notebook.viewer.audience, target=target)
        until = "" if fact.has_passed else fact.until
        change.wanted[facts.name_of(fact.text)] = facts.encoded(replace(kept_fact, until=until))
    return Done("It is back in every prompt.", change.record.id if change.record else None)


def _without_topic(change: Change, target: str, entries: list[str], gone: Note) -> list[str]:
    """The entries, with an index entry that no longer leads to the note."""
    store, kept = change.store, []
    for entry in entries:
        index = index_entry.parse(entry)
        others = tuple(name for name in index.notes if moved.path_of(name) != gone.path) if index else ()
        if index is None or others == index.notes:
            kept.append(entry)
        else:
            logs = store.exists(moved.path_of(f"{target}-log"))
            kept.append(index_entry.worded(store, target, (), replace(index, notes=others), logs=logs) or "")
    return list(filter(None, kept))


def _id_of(notebook: Notebook, old: Old) -> str:
    if old.note.kind != Kind.MEMORY:
        raise Refused("Only an entry of MEMORY.md or USER.md is kept in the prompt or moved out of it.")
    reading = Reading(notebook.store, Credentials(notebook.store.home), notebook.viewer)
    text = reading.credentials.replace(old.text)
    for name, fact in reading.facts_of(old.note.id).items():
        if fact.text == text:
            return name
    raise Refused("This entry's separators are damaged. A tidy repairs them.")


def _exactly(notebook: Notebook, path: str, shown: str) -> Old:
    try:
        note = catalog.find(notebook.store, notebook.viewer, path, or_memory=True)
    except Refused:
        raise Refused(STALE) from None
    texts = [text for text, masked in shown_texts(notebook.store, note).items() if masked == shown]
    if len(texts) > 1:
        raise Refused("Several entries differ only in a secret value. Run a tidy first, which names each value.")
    if not texts:
        raise Refused(STALE)
    return Old(note, texts[0])


def shown_texts(store: Store, note: Note) -> dict[str, str]:
    """Each entry of a list, or else the note's whole text, with how it is shown."""
    credentials = Credentials(store.home)
    if note.kind not in LISTS_OF_ENTRIES:
        # Together, since a title may be what says that the text is a password.
        return {note.text: credentials.mask(f"{note.title}\n\n{note.text[: 2 * LONGEST]}").partition("\n\n")[2]}
    is_in_prompt = note.kind == Kind.MEMORY
    files = (verbatim(memory_files.read(store.home, target).data).text for target in memory_files.FILE_NAMES)
    credentials.learn(files if is_in_prompt else [note.text])
    # Nobody was asked about a doubtful value in Hermes's files, so there it is masked too.
    return {text: credentials.mask(text, unattended=is_in_prompt) for text in corrections.statements(note)}


def _workspace_of(note: Note) -> str:
    return note.scope.partition("workspace:")[2]
