"""The state of memory at a glance: tiers, queue, provider, variables and OMH."""

import os
import re
from collections import Counter
from typing import TypedDict

from ..base import pack, state
from ..base.errors import HmemError, Refused
from ..conversation.health import StepFault, last_faults
from ..exchange import omh
from ..hermes import envfile, memory_files, sighting, staged
from ..hermes.config import PROVIDER
from ..notes import review, tiers
from ..recall import embedding
from ..store import catalog, moved, note_cache, oddities
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.kinds import REVIEWED_TIERS
from ..store.note import Note
from ..store.scope import Viewer
from . import backup, gaps, plugin_copy, skills, upgrade

VARIABLE = re.compile(r"(\$\{?|\$env:|%(?=\w+%))?\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b(?![=*])", re.ASCII)


class BlockSize(TypedDict):
    id: str
    label: str
    chars: int
    limit: int


class TierCount(TypedDict):
    entries: int


class BlockTier(TierCount):
    blocks: list[BlockSize]


class SystemTier(memory_files.Usage):
    blocks: list[BlockSize]


class Tiers(TypedDict):
    system: SystemTier
    reference: BlockTier
    record: TierCount
    note: TierCount
    transcript: TierCount
    archive: TierCount


class QueueState(TypedDict):
    pending: int
    staged: int
    write_approval: bool


class ProviderState(TypedDict):
    name: str | None
    injects_blocks: bool
    faults: list[StepFault]


class GuardState(TypedDict):
    on: bool
    waiting: int


class OmhState(TypedDict):
    path: str
    counts: dict[str, int]
    warnings: list[str]


VariableState = TypedDict("VariableState", {"name": str, "set": bool, "in": str | None})


class HomeStatus(TypedDict):
    files: dict[str, memory_files.Usage]
    tiers: Tiers
    queue: QueueState
    provider: ProviderState
    guard: GuardState
    versions: dict[str, str | None]
    semantic_model: str | None
    variables: list[VariableState]
    omh: OmhState | None
    problems: list[str]
    warnings: list[str]


def report(store: Store, viewer: Viewer) -> HomeStatus:
    """`problems` are faults of our own setup; `warnings` are for the user to weigh."""
    home, credentials = store.home, Credentials(store.home)
    files = memory_files.read_both(home)
    approved = {tier: tiers.approved(store, viewer, tier) for tier in REVIEWED_TIERS}
    cards, scopes = catalog.cards(store, None), viewer.scopes
    counts = Counter(card.tier for card in cards if card.scope in scopes and card.tier not in REVIEWED_TIERS)
    texts = [file.text for file in files.values()] + [note.text for notes in approved.values() for note in notes]
    named = note_cache.per_note(store, "variables", lambda path: sorted(_names(credentials, store.read(path).text)))
    names = {name for text in texts for name in _names(credentials, text)}
    names.update(*(named.get(card.path, ()) for card in cards if card.tier == "note" and card.scope in scopes))
    survey = oddities.survey(store, viewer, cards)
    budget = memory_files.usage([tiers.render_system(approved["system"])], tiers.SYSTEM_BUDGET)
    why_not, faults = tiers.why_not_injected(home), last_faults(home)
    problems = [f"The provider's {fault['step']} failed at {fault['time']}: {fault['message']}" for fault in faults]
    problems += survey.problems
    problems += _oversize([note for notes in approved.values() for note in notes], budget["chars"])
    warnings = [*survey.warnings, *_setup_warnings(store)]
    for gap in dict.fromkeys([*gaps.find(store), *gaps.of_index(store)]):
        (problems if gap.is_loss else warnings).append(f"{gap.message} {gap.remedy}")
    if why_not and approved["system"] and home.config.provider != PROVIDER:
        warnings.append(why_not)
    try:
        model = (embedding.chosen(store) or embedding.DEFAULT_MODEL) if embedding.load(store) else None
    except Refused as error:
        model = None
        warnings.append(str(error))
    # A plugin that is missing guards nothing, and one of another version cannot read the store.
    is_guarded = store.is_guarded and (home.plugin_path / "plugin" / "guard.py").is_file()
    if is_guarded:
        warnings += upgrade.guard_gaps(home, sighting.last_hooks(home))
    peer, plugin = _omh(), home.plugin_path
    return {
        "files": {target: file.usage for target, file in files.items()},
        "tiers": {
            "system": {**budget, "entries": len(approved["system"]), "blocks": _blocks(approved["system"])},
            "reference": {"entries": len(approved["reference"]), "blocks": _blocks(approved["reference"])},
            "record": {"entries": len(approved["record"])},
            "note": {"entries": counts["note"]},
            "transcript": {"entries": counts["transcript"]},
            "archive": {"entries": counts["archive"]},
        },
        "queue": {
            "pending": len(review.pending(store, viewer)),
            "staged": len(staged.writes(home)),
            "write_approval": home.config.write_approval,
        },
        "provider": {"name": home.config.provider or None, "injects_blocks": not why_not, "faults": faults},
        "guard": {"on": is_guarded, "waiting": sum(len(moved.waiting(store, target)) for target in files)},
        "versions": {
            "command": pack.version(),
            "plugin": pack.version(plugin) if plugin.is_dir() else None,
        },
        "semantic_model": model,
        "variables": _variables(credentials, names),
        "omh": peer,
        "problems": problems,
        "warnings": warnings + (peer["warnings"] if peer else []),
    }


def _setup_warnings(store: Store) -> list[str]:
    found = [sighting.warning(store.home)]
    found += [f"{file} is damaged, and is not used. Restore it or delete it." for file in state.damaged(store.state)]
    try:
        found.append(plugin_copy.difference(store.home))
        if names := skills.outdated(store):
            found.append(f"These skills are of another version: {', '.join(names)}. Run `hmem install`.")
        if names := skills.old_copies(store):
            found.append(
                f"These copied or edited skills are not of version {pack.version()}: {', '.join(names)}. "
                "Move their folders out of the home's skills, and run `hmem install`."
            )
        # With the provider they are saved, but come back in place only if the home keeps its place.
        found += [
            f"`hermes backup` skips folders named {folder.name}. Move the notes out of {folder} with `hmem move`."
            for folder in backup.skipped_folders(store)
            if any(folder.iterdir())
        ]
    except HmemError as error:
        found.append(str(error))
    return list(filter(None, found))


def _blocks(notes: list[Note]) -> list[BlockSize]:
    return [
        {"id": note.id, "label": tiers.label_of(note), "chars": len(note.text), "limit": tiers.limit_of(note)}
        for note in notes
    ]


def _oversize(notes: list[Note], rendered: int) -> list[str]:
    """Only an edit by hand gets past the limits."""
    found = [
        f"{note.path} is {len(note.text):,} characters; its limit is {tiers.limit_of(note):,}. Split it."
        for note in notes
        if len(note.text) > tiers.limit_of(note)
    ]
    if rendered > tiers.SYSTEM_BUDGET:
        found.append(f"System blocks render as {rendered:,} characters, over {tiers.SYSTEM_BUDGET:,}. Move one out.")
    return found


def _names(credentials: Credentials, text: str) -> set[str]:
    """A name counts if it is written as a variable, looks like a credential's, or is in the env file."""
    return {
        name
        for sign, name in (VARIABLE.findall(credentials.mask(text)) if VARIABLE.search(text) else ())
        if sign
        or envfile.GENERATED.fullmatch(name)
        or envfile.SECRET_NAME.search(name)
        or name in credentials.variables
    }


def _variables(credentials: Credentials, names: set[str]) -> list[VariableState]:
    sources = {"env file": credentials.variables, "environment": dict(os.environ)}
    found = {name: next((place for place, known in sources.items() if known.get(name)), None) for name in names}
    return [{"name": name, "set": bool(found[name]), "in": found[name]} for name in sorted(names - {"HERMES_HOME"})]


def _omh() -> OmhState | None:
    if (folder := omh.memory_folder()) is None:
        return None
    contents = omh.read(folder)
    warnings = [f"{problem.message} ({problem.item.file.name})" for problem in contents.problems()]
    warnings += [f"{file} cannot be read." for file in contents.unreadable]
    counts = Counter(f"{item.status} {tiers.NAMES[item.tier]}" for item in contents.items)
    return {"path": str(folder), "counts": dict(counts), "warnings": warnings}
