"""Facts are saved, moved, corrected, merged, ended, forgotten and brought back in any order, through every door."""

import itertools
import shutil
from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from hmem import api
from hmem.conversation import tools
from hmem.conversation.identity import Caller
from hmem.conversation.session import Conversation
from hmem.hermes.home import Home
from hmem.memory import corrections
from hmem.store import history, in_prompt
from hmem.store.folder import Store
from support.faults import WORD, forget_and_check, picks, places, run_machine
from support.homes import run_hmem
from support.judging import passages, tidy


def wording(word):
    """All facts read alike, so that whatever ends by likeness would end them all."""
    return f"The long ledger of the northern workshop lists the spare part {word} on its second page."


class Facts(RuleBasedStateMachine):
    def __init__(self, home, agent, monkeypatch):
        super().__init__()
        for folder in ("hmem", "memories"):
            shutil.rmtree(home / folder, ignore_errors=True)
        (home / "memories").mkdir()
        self.home, self.monkeypatch, self.day = home, monkeypatch, date(2031, 1, 1)
        monkeypatch.setenv("HMEM_NOW", f"{self.day}T10:00:00")
        self.talk, self.store = agent(), Store.open(Home(home))
        self.conversation = Conversation(Home(home), Caller("cli"), None, "one")
        self.words = (f"zq{number}x" for number in itertools.count(1))
        self.true, self.ended, self.passing, self.gone = set(), set(), set(), set()
        self.last = None
        """The latest change that can be undone by itself, with what was true before it."""

    def live(self):
        notes = (self.store.read(path) for path, _ in self.store.walk())
        texts = [note.text for note in notes if note.tier == "note" and not "" < note.get("until") < str(self.day)]
        return "\n".join([*texts, *(file.read_text("utf-8") for file in (self.home / "memories").glob("*.md"))])

    def changed(self, gone=(), new=(), *, undoable=True):
        number = str(int(history.next_id(self.store)) - 1)
        self.last = (number, set(self.true), set(self.passing)) if undoable else None
        self.true, self.ended = self.true - set(gone) | set(new), self.ended | set(gone)
        self.passing = self.passing - set(gone) | (set(new) if gone and set(gone) <= self.passing else set())

    @rule(door=st.sampled_from(["memory", "tool", "command", "program", "document"]), passes=st.booleans())
    def save(self, door, passes):
        text = wording(word := next(self.words))
        said = {"until": str(self.day)} if passes and door in ("memory", "tool") else {}
        if door == "memory":
            assert self.talk.add(text, **said)["success"]
        elif door == "tool":
            tools.run(self.conversation, "remember", {"text": text, **said})
        elif door == "program":
            api.remember(text)
        else:
            run_hmem(*(("remember", text) if door == "command" else ("write", f"Ledger {word[2:-1]}", "--text", text)))
        self.changed(new=[word], undoable=door != "memory")
        self.passing |= {word} if said else set()

    @rule(pick=picks, door=st.sampled_from(["memory", "tool", "command"]))
    def correct(self, pick, door):
        if not self.true:
            return
        old, new = sorted(self.true)[pick % len(self.true)], next(self.words)
        if door == "memory":
            assert self.talk.memory(action="replace", target="memory", old_text=old, content=wording(new))["success"]
        else:
            hit = next(hit for hit in api.search(old) if hit.status == "unreviewed")
            name = name_of(self.store, hit, wording(old))
            if door == "tool":
                tools.run(self.conversation, "remember", {"text": wording(new), "replaces": name})
            else:
                assert run_hmem("remember", wording(new), "--replaces", name).code == 0
        self.changed([old], [new], undoable=door != "memory")

    @rule()
    def move(self):
        if listed := passages():
            assert tidy("--apply", "--target", "1", move={"Parts": [one["id"] for one in listed]}).code == 0
            self.last = None

    @rule()
    def merge(self):
        if len(pair := passages()[:2]) == 2:
            new = next(self.words)
            assert tidy("--apply", merge=[{"ids": [one["id"] for one in pair], "text": wording(new)}]).code == 0
            self.changed([WORD.search(one["text"])[0] for one in pair], [new])

    @rule()
    def a_day_passes(self):
        self.day += timedelta(1)
        self.monkeypatch.setenv("HMEM_NOW", f"{self.day}T10:00:00")
        self.talk.hears("Good morning.")
        self.changed(set(self.passing), undoable=False)

    @rule()
    def undo(self):
        if self.last:
            number, true, self.passing = self.last
            api.undo(number)
            self.true, self.ended, self.last = true, (self.ended | self.true) - true, None

    @rule(pick=picks, killed_at=picks)
    def forget(self, pick, killed_at):
        if known := sorted(self.true | self.ended):
            forget_and_check(self.home, word := known[pick % len(known)], killed_at)
            self.true, self.ended, self.passing = (words - {word} for words in (self.true, self.ended, self.passing))
            self.gone, self.last = self.gone | {word}, None
            assert not self.talk.add(wording(word))["success"]

    @invariant()
    def nothing_forgotten_comes_back(self):
        assert [word for word in self.gone if places(self.home, word)] == []

    @invariant()
    def each_true_fact_stands_once_and_no_other_does(self):
        assert Counter(WORD.findall(self.live())) == Counter(self.true)

    @invariant()
    def no_ended_wording_is_recalled(self):
        for word in sorted(self.ended)[-2:]:
            assert set(WORD.findall(self.conversation.recall(wording(word)))) <= self.true


def name_of(store, hit, text):
    note = in_prompt.named(store, hit.id) or store.read(hit.path)
    return corrections.name_of(note, text)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_facts_in_any_order(home, agent, monkeypatch):
    run_machine(lambda: Facts(home, agent, monkeypatch), examples=8, steps=30)
