"""Forgetting a text: a numbered list of what mentions it, and the erasing of what the user takes from that list."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..base.errors import BadInput, Refused
from ..base.shell import shell_word
from ..hermes import record
from ..store import erased, phrases
from ..store.change import changing
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.kinds import CONVERSATIONS
from ..store.phrases import Words
from ..store.redact import Contents, Redaction, redact
from ..store.scope import Viewer
from ..store.steps import as_note
from . import hermes_sessions, remaining
from .mentions import KINDS, Mention, Mentions, Query, What

BEYOND_REACH = (
    "Out of reach: Hermes's own sessions (state.db) and logs, what an open conversation has in its "
    "context, skills, the env file, other users' notes, backups, and the source of an import. Other wordings of the "
    "same thing need a forget of their own."
)
SUGGESTED = (What.MENTION, What.NAMES, What.RULE)
MOST_WORDINGS, MOST_FILES, MOST_ENTRIES = 12, 25, 5
"""With more mentions than these, a text is erased only from a list."""
MOST_PARTIAL = 10
LONGEST_MARK = 60
"""In words. A longer clause in Hermes's record is a tool's output."""
_LABELS = {
    What.NAMES: "The words in titles, tags, topics and file names",
    What.RULE: "The rule that would lose its condition with {}",
    What.NEAR: "Perhaps something else",
    What.AROUND: "The rest of the entry, with {}",
    What.TURNS: "The turns around {}, and its own",
    What.CONVERSATION: "The whole conversation of {}",
}


@dataclass(frozen=True)
class Choice:
    number: int
    what: What
    label: str
    text: str
    taken: bool
    """In a plan, whether it is suggested."""
    mentions: list[Mention]


@dataclass(frozen=True)
class Forgetting:
    choices: list[Choice]
    listing: str
    """Differs whenever a number would mean something else."""
    removed: list[str]
    """Notes of which nothing is left."""
    renamed: dict[str, str]
    still_in: list[str]
    """Places that mention it afterwards, or could not be looked into."""
    sessions: list[str]
    """Those of Hermes's own that hold it."""

    @property
    def taken(self) -> list[Choice]:
        return [choice for choice in self.choices if choice.taken]

    @property
    def left(self) -> list[Choice]:
        """What a search for the words still finds."""
        return [choice for choice in self.choices if not choice.taken and choice.what in (What.MENTION, What.NEAR)]

    def warnings(self) -> list[str]:
        if not self.sessions:
            return [BEYOND_REACH]
        commands = "".join(f"\n  hermes sessions delete {shell_word(name)}" for name in self.sessions[-10:])
        more = f"\n  and {len(self.sessions) - 10:,} earlier ones, which --json lists" if self.sessions[10:] else ""
        return [BEYOND_REACH, f"Hermes still holds it in {len(self.sessions):,} session(s). To delete:{commands}{more}"]

    def as_json(self) -> dict[str, Any]:
        mentions = [asdict(one) | {"number": choice.number} for choice in self.taken for one in choice.mentions]
        return asdict(self) | {"mentions": mentions, "warnings": self.warnings()}


def plan(store: Store, viewer: Viewer, text: str, *, everywhere: bool = True) -> Forgetting:
    """What `forget` would do. Writes nothing. Without `everywhere`, only in the viewer's own workspace."""
    listing = _Listing(store, viewer, text, everywhere=everywhere)
    return listing.outcome(listing.suggested)[0]


def forget(
    store: Store, viewer: Viewer, text: str, *, by: str, listing: str = "", take: Collection[int] | None = None
) -> Forgetting:
    """Only on a person's word: no tool of the agent's may call it. `listing` and `take` are from a plan."""
    with changing(store, "forget", audience=viewer.audience, host=viewer.is_owner):
        listed = _Listing(store, viewer, text, everywhere=True)
        if listing and listing != listed.code:
            raise Refused("Nothing was erased: what mentions it has changed since that list. List it again.")
        if not listing and (reason := "numbers were given" if take is not None else listed.why_not_narrow()):
            raise Refused(f"Nothing was erased, as {reason}. List it first, without --yes, and choose from the list.")
        if unknown := sorted(set(take or ()) - listed.findings.keys()):
            raise BadInput(f"Nothing was erased: the list has no number {unknown[0]}.")
        done, redaction = listed.outcome(numbers := listed.suggested if take is None else set(take))
        rewrite = redaction.rewrite
        # Even with no mention stored, an open conversation may be about to write one.
        remaining.finish(store, rewrite, list(listed.marks(numbers, redaction)), done.still_in)
        rewrite.commit("forget", f"Forgot {len(done.taken):,} mention(s) for good", by, viewer.audience)
    return done


class _Listing:
    def __init__(self, store: Store, viewer: Viewer, text: str, *, everywhere: bool) -> None:
        self.viewer, self.query, self.everywhere = viewer, Query(text), everywhere
        self.contents = Contents.read(store)
        redact(self.contents, matcher := Mentions(viewer, self.query, None, everywhere=everywhere))
        every = list(matcher.findings.values())
        # A clause with only some of the words is offered if there is nothing better.
        found = [one for one in every if one.what != What.NEAR or one.has_all_words] or every[:MOST_PARTIAL]
        self.findings = dict(enumerate(sorted(found, key=lambda one: list(What).index(one.what)), 1))
        self.suggested = {number for number, one in self.findings.items() if one.what in SUGGESTED}
        meanings = [(one.what, sorted(one.wordings), sorted(one.sessions)) for one in self.findings.values()]
        self.code = hashlib.sha256(ascii(meanings).encode()).hexdigest()[:4]
        self.held = hermes_sessions.holding(store.home, viewer, self.query) if everywhere else {}

    def why_not_narrow(self) -> str:
        kinds = {one.what for one in self.findings.values()}
        found = [one for one in self.findings.values() if one.what == What.MENTION]
        live = [mention for one in found for mention in one.mentions if mention.kind != "history"]
        if What.RULE in kinds:
            return "a rule would be left without its condition"
        if kinds == {What.NEAR}:
            return "the store has those words only apart or in another form"
        entries = [mention for mention in live if mention.kind == "memory"]
        is_wide = len({mention.place for mention in live}) > MOST_FILES or len(entries) > MOST_ENTRIES
        if len(found) > MOST_WORDINGS or is_wide or not self.query.words:
            return f"those words are too common: they stand in {len(live):,} place(s)"
        return ""

    def outcome(self, numbers: set[int]) -> tuple[Forgetting, Redaction]:
        chosen = [self.findings[number] for number in numbers]
        matcher = Mentions(self.viewer, self.query, chosen, everywhere=self.everywhere)
        redaction, credentials = redact(self.contents, matcher), Credentials(self.contents.store.home)
        still_in = remaining.places(self.contents, redaction.rewrite, matcher, lambda one: bool(self.query.places(one)))
        still_in += [record.FILE] if self.held else []
        choices = [self._choice(number, credentials, is_taken=number in numbers) for number in self.findings]
        renamed = {credentials.mask(old): new for old, new in redaction.renamed.items()}
        removed, still_in = (list(map(credentials.mask, names)) for names in (redaction.removed, still_in))
        return Forgetting(choices, self.code, removed, renamed, still_in, list(self.held)), redaction

    def marks(self, numbers: set[int], redaction: Redaction) -> Iterator[erased.Marks]:
        """The words themselves are marked only if no mention of them is left on purpose."""
        home, audience = self.contents.store.home, self.viewer.audience
        chosen = [self.findings[number] for number in numbers]
        gone = {wording for one in chosen if not one.sessions and one.what != What.NAMES for wording in one.wordings}
        words: set[Words] = set()
        if all(number in numbers for number, one in self.findings.items() if one.what == What.MENTION):
            words = self.query.readings
            gone |= {wording for wordings in self.held.values() for wording in wordings if len(wording) <= LONGEST_MARK}
        texts = {name: self.contents.files[name].text for name in redaction.rewrite.files.keys() & self.contents.files}
        talks = [note for name, text in texts.items() if (note := as_note(name, text)) and note.kind in CONVERSATIONS]
        held_by = sorted({*self.held, *(note.get("session") for note in talks)} - {""})
        yield replace(erased.marks_of(home, audience, gone, words=words), held_by=held_by)
        for session in {session for one in chosen for session in one.sessions}:
            own = [one for one in chosen if session in one.sessions]
            lines: set[Words] = {wording for one in own for wording in one.wordings}
            if any(one.what == What.CONVERSATION for one in own):
                bodies = (note.body for note in talks if note.get("session") == session)
                lines |= {phrases.words(body[start:end]) for body in bodies for start, end in phrases.clauses_of(body)}
            yield erased.marks_of(home, audience, lines, session)

    def _choice(self, number: int, credentials: Credentials, *, is_taken: bool) -> Choice:
        def shown(text: str) -> str:
            # In history, a private character stands for each secret.
            return credentials.mask(re.sub("[\U00100000-\U0010ffff]", "[secret]", " ".join(text.split())))

        found = self.findings[number]
        listed = sorted((one for one in found.mentions if one.place), key=lambda one: KINDS.index(one.kind))
        listed = listed or [replace(one, place="history/seen.json") for one in found.mentions]
        mentions = [Mention(one.kind, shown(one.place), shown(one.text), shown(one.remains)) for one in listed]
        own = (at for at, one in self.findings.items() if one.what == What.MENTION and found.beside in one.wordings)
        texts = dict.fromkeys(
            one.text for one in mentions[: None if found.what in (What.AROUND, What.TURNS, What.NAMES) else 1]
        )
        label = _LABELS.get(found.what, "").format(next(own, ""))
        return Choice(number, found.what, label, " | ".join(texts), is_taken, mentions)
