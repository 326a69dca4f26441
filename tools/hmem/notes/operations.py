"""One viewer's notes in one project."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NotRequired, TypedDict

from ..base import clock
from ..base.errors import BadInput, HmemError, Refused
from ..base.names import free_name
from ..recall import excerpts, search, traits
from ..recall.hits import Hit
from ..store import catalog, moved, projects, workspaces
from ..store.change import Change, changing
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.history import AGENT
from ..store.kinds import REVIEWED_TIERS, Kind
from ..store.note import Note, new_id, slug
from ..store.scope import SHARED, Viewer
from . import edits, graph, markup, review

LEAD_IN = 2000
"""Reading at a hit begins so many characters before it."""
_ENTRY_MARK = re.compile(r"#[0-9a-f]{6}$")


class StoredNote(TypedDict):
    id: str
    path: str
    tier: str
    status: str
    scope: str
    proposed: NotRequired[bool]
    deleted: NotRequired[bool]
    retired: NotRequired[str]
    """The text of the fact that it corrects."""


class NamedNote(StoredNote):
    title: str
    permalink: str
    label: str | None


class NoteText(NamedNote):
    ended: str | None
    """How it ceased to hold, if it has."""
    text: str
    chars: int
    next_offset: int | None
    observations: list[dict[str, object]]
    relations: list[dict[str, object]]


class ChangedNote(NamedNote):
    change: str | None


class ProjectRow(TypedDict):
    name: str
    id: str
    path: str
    remote: str | None


@dataclass(frozen=True)
class Notebook:
    store: Store
    viewer: Viewer
    by: str = ""
    """`AGENT` if the agent acts, and not a person."""
    conversation: str = ""
    """The session in which it acts."""

    @property
    def needs_approval(self) -> bool:
        return self.by == AGENT and self.store.home.config.write_approval

    def masked(self, text: str) -> str:
        return Credentials(self.store.home).mask(text)

    def topic_folder(self, topic: str) -> str:
        """Where the facts that are remembered on a topic, or on none, are kept."""
        return self._own(f"{self.store.settings.remember_folder}/{slug(topic) if topic else ''}")

    def scope_for(self, workspace: bool | None) -> str:
        if workspace and self.viewer.workspace is None:
            raise Refused("The working directory is in no repository, so there is no workspace to keep the note to.")
        # A project may be shared between machines, where a workspace's id means nothing.
        local = workspace or (workspace is None and self.store.project is None)
        return self.viewer.local_scope if local else self.viewer.audience

    def at(self, project: str | None) -> "Notebook":
        return replace(self, store=projects.open_project(self.store, project, self.viewer))

    def projects(self) -> list[ProjectRow]:
        own = projects.Project(projects.OWN, projects.OWN, self.at(None).store.folder)
        others = projects.listed(self.store) if self.viewer.is_owner else []
        mask = Credentials(self.store.home).mask
        return [
            ProjectRow(name=one.name, id=one.id, path=str(one.path), remote=one.remote and mask(one.remote))
            for one in (own, *others)
        ]

    def read(self, name: str, offset: int | None = None, limit: int | None = None) -> NoteText:
        """With `limit`, a longer text comes in parts, and `next_offset` says where the next begins.

        The id of a turn gives its conversation, from a little before that turn unless all of it fits.
        """
        note, turn = self._with_turn(name)
        text = self.masked(note.text)
        if offset is None:
            offset = _lead_in(text, f" · id {turn}\n", limit) if turn else 0
        part = text[offset : None if limit is None else offset + limit]
        marked = "" if note.tier == "transcript" else part
        return {
            **self._describe(note),
            "ended": status if (status := traits.status_of(note)) in traits.ENDED else None,
            "text": part,
            "chars": len(text),
            "next_offset": offset + len(part) if offset + len(part) < len(text) else None,
            "observations": [asdict(item) for item in markup.observations(marked)],
            "relations": [asdict(item) for item in markup.relations(marked)],
        }

    def offset_of(self, hit: Hit, limit: int) -> int:
        """Where `read` with this limit must begin to show the hit."""
        with contextlib.suppress(HmemError, OSError):
            return _lead_in(self.store.read(hit.path).text, max(hit.text.split(excerpts.GAP), key=len).strip(), limit)
        return 0

    def write(
        self,
        title: str,
        content: str,
        folder: str = "",
        tags: Sequence[str] = (),
        workspace: bool | None = None,
        **meta: object,
    ) -> ChangedNote:
        """A new note, kept to this workspace unless `workspace` is false. Writing it again changes nothing."""
        title = " ".join(title.split())
        if not title or not content.strip():
            raise BadInput("A note needs a title and some text.")
        scope, folder = self.scope_for(workspace), self._own(folder)
        with self.changing("write", f"Wrote {title}") as change:
            if change.credentials.sure("\n".join([folder, *tags])):
                raise Refused("A tag or the folder's name holds a secret value. Leave it out.")
            if twin := self._twin(title, folder, scope):
                if self._linked(twin.text) != self._linked(content.strip().replace("\r\n", "\n")):
                    raise Refused(f"{twin.path} already has that title. Edit it, or choose another title.")
                return self.changed(twin, change)
            path = change.free_path(folder, title)
            keys = {"type": "note", "permalink": self._permalink(path), "tags": list(tags) or None, **meta}
            if keys["type"] == "note" and title.casefold() != PurePosixPath(path).stem:
                keys.setdefault("aliases", [title])  # Obsidian offers a note under these, but not under its title
            note = Note.new(
                path, title, self._linked(content), source=str(keys.pop("source", "write")), scope=scope, **keys
            )
            change.write(note)
        workspaces.record(self.store.home, self.viewer)
        return self.changed(note, change)

    def edit(
        self, name: str, operation: str, content: str, find: str | None = None, section: str | None = None
    ) -> ChangedNote:
        with self.changing("edit") as change:
            note = self._changeable(name)
            if note.tier == "transcript":
                raise Refused("A transcript records what was said and is not edited. Write a note, or delete it.")
            content = content if note.tier in REVIEWED_TIERS else self._linked(content)
            edited = note.with_body(edits.apply(note.body, operation, content, find, section))
            if note.tier in REVIEWED_TIERS:
                return self._propose(note, edited.text)
            change.summary = f"Edited {note.title}"
            if edited != note:
                change.write(edited.with_meta(modified=clock.stamp()) if "modified" in note.meta else edited)
        return self.changed(note, change)

    def move(self, name: str, destination: str) -> ChangedNote:
        """To a folder, or to a path ending in .md. The permalink stays, so links keep working."""
        with self.changing("move") as change:
            note = self._changeable(name)
            if note.tier in REVIEWED_TIERS:
                raise Refused("Blocks and records stay where review put them.")
            path = self._own(destination)
            if not path.lower().endswith(".md"):
                path = f"{path}/{PurePosixPath(note.path).name}".lstrip("/")
            if path != note.path and self.store.exists(path):
                raise Refused(f"{path} is taken. Choose another name.")
            change.summary = f"Moved {note.path} to {path}"
            placed = note.at(path)
            if path != note.path:
                # What a note without these keys took from its path must not change with it.
                ids = [card.id for card in catalog.cards(self.store, None)]
                taken = not note.get("id") and ids.count(note.id) > 1
                implied = {
                    "id": new_id() if taken else note.id,
                    "title": note.title,
                    "permalink": markup.permalink(note.path),
                }
                if missing := {
                    key: value
                    for key, value in implied.items()
                    if not (note.get(key) or (note.flaw and key in note.meta))
                }:
                    placed = placed.with_meta(**missing)
                change.remove(note.path)
                change.write(placed)
        return self.changed(placed, change)

    def delete(self, name: str) -> ChangedNote:
        with self.changing("delete") as change:
            note = self._changeable(name)
            if note.tier in REVIEWED_TIERS and note.status == "approved":
                return self.proposed(review.propose_removal(self.store, self.viewer, note))
            change.summary = f"Deleted {note.title}"
            change.remove(note.path)
        done = self.changed(note, change)
        return done if done.get("proposed") else {**done, "deleted": True}

    def context(self, name: str, depth: int = 1) -> graph.Neighbourhood:
        """The note, or all that match a pattern such as `memory://specs/*`, and what they are related to."""
        cards = [card for card in catalog.cards(self.store, self.viewer) if card.status != "rejected"]
        pattern = name.strip().removeprefix("memory://")
        if "*" in pattern:
            starts = [card for card in cards if any(fnmatchcase(key, pattern) for key in (card.permalink, card.path))]
        else:
            path = catalog.find(self.store, self.viewer, name).path
            starts = [card for card in cards if card.path == path]
        return graph.around(self.store, cards, starts, depth)

    @contextlib.contextmanager
    def changing(self, kind: str, summary: str = "", *, host: bool = False) -> Iterator[Change]:
        """If it needs approval, the change only files a candidate."""
        with changing(self.store, kind, summary, by=self.by, audience=self.viewer.audience, host=host) as change:
            yield change
            if self.needs_approval and kind != "move":
                review.hold(change)

    def _with_turn(self, name: str) -> tuple[Note, str]:
        """The note of that name, or else the transcript that has a turn with that id, and the id."""
        try:
            return self._with_topic(_ENTRY_MARK.sub("", name)), ""
        except Refused:
            if not (paths := search.holding_turn(self.store, self.viewer, name)):
                raise
        if len({self.store.read(path).get("session") for path in paths}) > 1:
            raise Refused(f"{' and '.join(paths[:5])} each have a turn {name}. Give the path.")
        return self.store.read(paths[0]), name

    def _with_topic(self, name: str) -> Note:
        """The note of that name. For a topic, also the facts that were remembered on it and still hold."""
        folder = self.topic_folder(name.strip()) if name.strip() else None
        cards = (card for card in catalog.cards(self.store, self.viewer) if card.path.rpartition("/")[0] == folder)
        notes = (self.store.read(card.path) for card in cards if card.kind == Kind.REMEMBERED)
        facts = [f"- {one.text} (id {one.id})" for one in notes if traits.status_of(one) == "unreviewed"]
        try:
            note = catalog.find(self.store, self.viewer, name, or_memory=True)
        except Refused:
            if not facts:
                raise
            note = Note(f"{folder}/", "", "", {"id": name, "title": name})
        if facts and (note.path.startswith((f"{moved.FOLDER}/", f"{folder}/"))):
            return note.with_body("\n".join([note.body, *facts]))
        return note

    def _linked(self, text: str) -> str:
        return graph.for_obsidian(text, lambda: catalog.cards(self.store, self.viewer))

    def _changeable(self, name: str) -> Note:
        note = catalog.find(self.store, self.viewer, name)
        if not self.viewer.may_change(note.scope):
            raise Refused("Only the owner of this Hermes profile can change a shared note.")
        return note

    def _own(self, path: str) -> str:
        path = path.strip().replace("\\", "/").rstrip("/")
        path = "" if path == "." else path
        self.store.locate(path or "note.md")
        if not (own := self.viewer.folder):
            return path
        return path if f"{path}/".startswith(f"{own}/") else f"{own}/{path}".rstrip("/")

    def _twin(self, title: str, folder: str, scope: str) -> Note | None:
        for card in catalog.cards(self.store, self.viewer):
            if (card.title.casefold(), card.path.rpartition("/")[0], card.scope) == (title.casefold(), folder, scope):
                return self.store.read(card.path)
        return None

    def _permalink(self, path: str) -> str:
        """A note that was moved away keeps its permalink, so a new one at its old path needs another."""
        taken = {card.permalink for card in catalog.cards(self.store, None)}
        return free_name(markup.permalink(path), taken.__contains__)

    def _propose(self, note: Note, text: str) -> ChangedNote:
        if note.status != "approved":
            raise Refused(f"{note.id} is {note.status} and is reviewed as it stands. Propose the new text afresh.")
        candidate = review.capture(
            self.store,
            self.viewer,
            text,
            tier=note.tier,
            label=note.get("label") or None,
            source="edit",
            replaces=note.id,
            scope=note.scope,
            explicit=note.get("priority") == "explicit",
        )
        return self.proposed(candidate)

    def proposed(self, candidate: Note) -> ChangedNote:
        return {**self._describe(candidate), "proposed": True, "change": None}

    def changed(self, note: Note, change: Change) -> ChangedNote:
        if change.proposal:
            return self.proposed(change.proposal)
        return {**self._describe(note), "change": change.record.id if change.record else None}

    def _describe(self, note: Note) -> NamedNote:
        return {
            "id": note.id,
            "title": Credentials(self.store.home).mask(note.title),
            "path": note.path,
            "permalink": note.get("permalink", markup.permalink(note.path)),
            "label": note.get("label") or None,
            "tier": note.tier,
            "status": note.status,
            "scope": SHARED if note.get("scope") == SHARED else note.scope,
        }


def _lead_in(text: str, passage: str, limit: int | None) -> int:
    """The start of a line a little before the passage. 0 if all of the text is shown anyway."""
    if limit is None or len(text) <= limit:
        return 0
    place = text.find(passage)
    start = place - min(LEAD_IN, limit // 4)
    return max(start, text.find("\n", start, place) + 1) if start > 0 else 0
