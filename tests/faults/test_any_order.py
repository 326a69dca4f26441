"""Writes, edits, moves, deletes, approvals, edits by hand, erases, forgets and undos, in any order."""

import contextlib
import itertools
import shutil
from collections import Counter

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
)

from hmem import api
from hmem.base.errors import Refused
from hmem.forgetting import erase
from hmem.hermes.home import Home
from hmem.notes import review
from hmem.notes.operations import Notebook
from hmem.store import catalog, history, steps, undo
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.faults import WORD, forget_and_check, picks, places, run_machine

OWNER = Viewer()
PADDING = "".join(f"- {number}\n" for number in range(450))
"""Makes a note long enough for history to keep only excerpts of it."""
titles = st.sampled_from(["Alpha", "Beta", "Gamma"])
folders = st.sampled_from([".", "sub", "alpha.md", "sub/beta.md"])


def words_in(text):
    return set(WORD.findall(text))


class Notes(RuleBasedStateMachine):
    def __init__(self, home):
        super().__init__()
        shutil.rmtree(home / "hmem", ignore_errors=True)
        self.home, self.store = home, Store.open(Home(home))
        self.notebook = Notebook(self.store, OWNER)
        self.numbers = itertools.count(1)
        self.kept, self.gone = set(), set()
        self.versions = {}

    def sentence(self):
        return f"The ledger lists zq{next(self.numbers)}x among the spare parts; shelf zq{next(self.numbers)}x has it."

    def live(self):
        return {path: (self.store.folder / path).read_text() for path, _ in sorted(self.store.walk())}

    def live_words(self):
        return words_in(" ".join(self.live().values()))

    def path(self, pick, *statuses):
        paths = [card.path for card in catalog.cards(self.store, OWNER) if not statuses or card.status in statuses]
        return paths[pick % len(paths)] if paths else "none.md"

    def attempt(self, act):
        """A refusal changes no note. What a change takes out of the notes, its own undo brings back."""
        before, number = self.live(), history.next_id(self.store)
        try:
            act()
        except Refused:
            assert self.live() == before
            return
        after = self.live()
        self.no_two_notes_share_an_id()
        self.check_undo(number, words_in(" ".join(before.values())) - self.live_words())
        if words_in(" ".join(before.values())) - self.live_words():
            redo = undo.undo(self.store, number, viewer=OWNER).record.id
            assert self.live() == before
            undo.undo(self.store, redo, viewer=OWNER)
            assert self.live() == after
        self.kept |= self.live_words()

    def check_undo(self, number, vanished):
        """An undo takes away only text that the undone change had brought."""
        if vanished and (undone := history.get(self.store, number, OWNER.audience).undoes):
            files = history.get(self.store, undone, OWNER.audience).files
            assert vanished <= words_in(" ".join(file.after.text for file in files if file.after))

    @initialize(long=st.booleans())
    def begin_with_a_tangle(self, long):
        """Chance seldom puts a new note where an edited one stood, and that is where undo goes wrong."""
        self.write("Alpha", "", long)
        self.add(0, "append")
        self.move(0, "sub")
        self.write("Alpha", "", long=False)

    @rule(title=titles, folder=st.sampled_from(["", "sub"]), long=st.booleans())
    def write(self, title, folder, long):
        self.attempt(lambda: self.notebook.write(title, self.sentence() + f"\n{PADDING}" * long, folder))

    @rule(pick=picks, operation=st.sampled_from(["append", "prepend"]))
    def add(self, pick, operation):
        self.attempt(lambda: self.notebook.edit(self.path(pick), operation, self.sentence()))

    @rule(pick=picks)
    def replace(self, pick):
        if old := WORD.search(self.live().get(path := self.path(pick, "unreviewed"), "")):
            self.attempt(lambda: self.notebook.edit(path, "find_replace", f"zq{next(self.numbers)}x", old[0]))

    @rule(pick=picks, other=picks)
    def quote_another_note(self, pick, other):
        if word := WORD.search(self.live().get(self.path(other), "")):
            text = f"The ledger lists {word[0]} among the spare parts."
            self.attempt(lambda: self.notebook.edit(self.path(pick, "unreviewed"), "append", text))

    @rule(pick=picks, folder=folders)
    def move(self, pick, folder):
        self.attempt(lambda: self.notebook.move(self.path(pick), folder))

    @rule(pick=picks)
    def delete(self, pick):
        self.attempt(lambda: self.notebook.delete(self.path(pick)))

    @rule(label=st.sampled_from(["one", "two"]))
    def capture(self, label):
        self.attempt(lambda: review.capture(self.store, OWNER, self.sentence(), label=label, source="test"))

    @rule(pick=picks)
    def approve(self, pick):
        if queue := review.queue(self.store, OWNER):
            item = queue[pick % len(queue)]
            self.attempt(lambda: review.approve(self.store, OWNER, item["id"], by="test", shown=item["digest"]))

    @rule(name=st.sampled_from(["alpha.md", "sub/beta.md", "hand.md"]))
    def type_by_hand(self, name):
        (file := self.store.folder / name).parent.mkdir(parents=True, exist_ok=True)
        # A new file goes by its path, which a note that was moved away may have kept as its id.
        if file.exists() or name[:-3] not in {card.id for card in catalog.cards(self.store, None)}:
            with file.open("a") as opened:
                opened.write(self.sentence() + "\n")
            self.kept |= self.live_words()

    @rule(pick=picks)
    def move_by_hand(self, pick):
        if "\nid: m" in self.live().get(path := self.path(pick, "unreviewed"), ""):
            (self.store.folder / path).rename(self.store.folder / f"moved-{next(self.numbers)}.md")

    @precondition(lambda self: history.next_id(self.store) != "1")
    @rule(pick=st.none() | picks)
    def undo(self, pick):
        last = int(history.next_id(self.store)) - 1
        self.attempt(lambda: undo.undo(self.store, pick and str(last - pick % last), viewer=OWNER))

    @rule(number=st.integers(1, 6))
    def undo_an_early_change(self, number):
        self.attempt(lambda: undo.undo(self.store, str(number), viewer=OWNER))

    @rule(pick=picks)
    def erase(self, pick):
        before, path = self.live(), self.path(pick)
        with contextlib.suppress(Refused):
            note = self.store.read(path) if path in before else None
            done = erase.erase(self.store, OWNER, path, by="test")
            assert self.live() == {other: text for other, text in before.items() if other != path}
            for word in words_in(note.body):
                assert places(self.home, word) <= set(done.still_in)
            # Only text that was in some version of this very note may have gone.
            lost = {word for word in self.kept if not places(self.home, word)}
            assert lost <= set().union(*(self.versions[name] for name in done.ids))
            self.kept, self.gone = self.kept - lost, self.gone | lost

    @rule(pick=picks, killed_at=picks)
    def forget(self, pick, killed_at):
        if self.kept:
            forget_and_check(self.home, word := sorted(self.kept)[pick % len(self.kept)], killed_at)
            self.kept, self.gone = self.kept - {word}, self.gone | {word}

    @rule()
    def search(self):
        api.search("ledger")

    @invariant()
    def nothing_is_lost_and_nothing_comes_back(self):
        for path, text in self.live().items():
            self.versions.setdefault(self.store.read(path).id, set()).update(words_in(text))
        past = (
            version
            for record in history.newest_first(self.store)
            for step in steps.of(record)
            for version in step.versions
        )
        held = self.live_words() | words_in(" ".join(version.snapshot.text for version in past))
        assert self.kept <= held
        assert [word for word in self.gone if places(self.home, word)] == []

    @invariant()
    def no_two_notes_share_an_id(self):
        ids = Counter(self.store.read(path).id for path in self.live())
        assert [name for name, count in ids.items() if count > 1] == []


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_any_order_of_changes(home):
    run_machine(lambda: Notes(home), examples=15, steps=40)
