"""--index-only: what a tidy would keep goes into a system block instead, and can be put back."""

from dataclasses import dataclass, replace

from ...base import clock
from ...base.errors import Refused
from ...hermes import memory_files, program
from ...notes import templates, tiers
from ...store import catalog
from ...store.change import changing
from ...store.folder import Store
from ...store.note import Note
from ...store.scope import SHARED, Viewer
from ..reading import index_entry
from . import topic_notes
from .outcome import TidiedFile

ORIGIN = "moved_from"
"""The key that marks a block as holding the entries of one of Hermes's files, and names the file."""


@dataclass(frozen=True)
class Move:
    file: str
    entries: list[str]
    block: Note
    old_index: list[str]
    """Our earlier index entry, which the new one replaces."""


def reduce(store: Store, outcomes: list[TidiedFile]) -> tuple[list[TidiedFile], list[Move]]:
    """Each file with only its index entry left, and the blocks that take the rest."""
    if why := tiers.why_not_injected(store.home):
        raise Refused(
            f"System blocks would reach no prompt, as {why}. Run `hmem install --provider` first, or leave out "
            "--index-only."
        )
    blocks = tiers.system_blocks(store)
    reduced, moves = [], []
    for outcome in outcomes:
        name = outcome.source.name
        old = next((block for block in blocks if block.get(ORIGIN) == name and block.scope == SHARED), None)
        old_index = [entry for entry in outcome.entries if old and _points_to(entry, old)]
        if leaving := [entry for entry in outcome.entries if entry not in old_index]:
            block = _extended(outcome, old or _new_block(store, outcome), leaving)
            blocks = [other for other in blocks if other is not old]
            _check(store, block, blocks, leaving)
            blocks.append(block)
            moves.append(Move(name, leaving, block, old_index))
            outcome = replace(outcome, kept=[_index_entry(store, outcome, block)], index=None)
        reduced.append(outcome)
    return reduced, moves


def moved(store: Store) -> list[Note]:
    blocks = tiers.approved(store, Viewer(), "system")
    return [b for b in blocks if b.scope == SHARED and b.get(ORIGIN) in memory_files.FILE_NAMES.values()]


def put_back(store: Store) -> tuple[int, str | None]:
    """Return the moved entries to Hermes's files, even past the limit. Gives their number and the change."""
    count = 0
    with changing(store, "put back", "Moved facts returned to Hermes's files", host=True) as change:
        blocks = moved(store)
        for target, file in memory_files.read_both(store.home).items():
            if not (own := [block for block in blocks if block.get(ORIGIN) == file.path.name]):
                continue
            since = [e for e in memory_files.parse(file.text) if not any(_points_to(e, block) for block in own)]
            back = [entry for block in own for entry in memory_files.parse(block.text)]
            change.set_entries(target, list(dict.fromkeys([*back, *since])))
            for block in own:
                change.remove(block.path)
            count += len(back)
    return count, change.record.id if change.record else None


def _new_block(store: Store, outcome: TidiedFile) -> Note:
    labels = {card.label for card in catalog.cards(store, None)}
    label = f"moved-{outcome.source.file.target}"
    while label in labels or store.exists(f"{tiers.FOLDERS['system']}/{label}.md"):
        label += "-again"
    facts = {"tier": "system", "scope": SHARED, "status": "approved", "label": label, ORIGIN: outcome.source.name}
    return Note.new(f"{tiers.FOLDERS['system']}/{label}.md", label, "", source="tidy", **facts)


def _extended(outcome: TidiedFile, block: Note, entries: list[str]) -> Note:
    """The entries keep Hermes's separator, so that they can go back one by one."""
    held = [e for e in memory_files.parse(block.text) if not (outcome.index and index_entry.parse(e))]
    now = clock.stamp()
    block = block.with_meta(modified=now, approved_by="tidy --index-only --apply", approved_at=now)
    return block.with_body(memory_files.join(dict.fromkeys([*held, *entries])))


def _check(store: Store, block: Note, others: list[Note], entries: list[str]) -> None:
    try:
        tiers.check_size(block)
        tiers.check_budget(others, block)
    except Refused as error:
        raise Refused(
            f"{block.get(ORIGIN)} does not fit in a system block. {error} Judge more of it as movable first."
        ) from None
    # Hermes does not screen what a provider injects, so a block must not become a way round its filter.
    for entry, verdict in zip(entries, program.blocked(store.home, entries) or (), strict=False):
        if verdict:
            raise Refused(
                f"Hermes blocks the entry {entry!r} ({verdict}). Reword it, or give it the verdict `archive`."
            )


def _index_entry(store: Store, outcome: TidiedFile, block: Note) -> str:
    """With as many topics as fit. A path is never cut: one that is too long gives way to the block's label."""
    template = templates.load(f"index-{outcome.source.file.target}")
    entries = (entry for entry in memory_files.parse(block.text) if not index_entry.parse(entry))
    topics = list(dict.fromkeys(map(topic_notes.default_topic, entries)))[:40]
    lists = ["; ".join(index_entry.shortened(topics, n)) for n in range(len(topics), 0, -1)]
    wordings = [
        template.filled({"topics": listed, "path": path})
        for path in (str(store.locate(block.path)), f"`hmem read {block.get('label')}`")
        for listed in (*lists, "everyday facts")
    ]
    fitting = list(dict.fromkeys(entry for entry in wordings if len(entry) <= template.limit))
    verdicts = program.blocked(store.home, fitting) or [None] * len(fitting)
    return next((entry for entry, verdict in zip(fitting, verdicts, strict=True) if not verdict), fitting[-1])


def _points_to(entry: str, block: Note) -> bool:
    """Whether the entry is our index entry for the block, and says nothing else."""
    return block.get("label") in entry and any(
        templates.load(f"index-{target}").matches(entry) for target in memory_files.FILE_NAMES
    )
