"""The reviewed tiers: their limits, and the text that system blocks put in a prompt."""

from collections.abc import Iterable

from ..base.errors import Refused
from ..hermes.config import PROVIDER
from ..hermes.home import Home
from ..store.folder import Store
from ..store.note import NOTE_LIMIT, Note, slug
from ..store.scope import OWNER, SHARED, Viewer

LIMITS = {"system": 5800, "reference": 5000, "record": 240}
SYSTEM_BUDGET = 6000
NAMES = {"system": "system block", "reference": "reference block", "record": "record", "note": "note"}
FOLDERS = {"system": "system", "reference": "reference", "record": "records"}
CHOICES = {
    "system": "Split it, or capture the part that is not needed every turn with --tier reference.",
    "reference": "Split it, keep it as a note (`hmem write`), or raise its limit with --limit {size}.",
    "record": "Split it into single facts for `hmem remember`, or capture it with --tier reference.",
}


def approved(store: Store, viewer: Viewer, tier: str) -> list[Note]:
    """In the order of their labels, so that a prompt stays the same from one session to the next."""
    return sorted(_approved(store, viewer, tier), key=lambda note: (label_of(note), note.path))


def why_not_injected(home: Home) -> str | None:
    """A warning, if system blocks reach none of this home's prompts."""
    if (active := home.config.provider) != PROVIDER:
        cause = f"Hermes's memory provider is {active}, not {PROVIDER}" if active else "no memory provider is active"
    elif not (home.plugin_path / "__init__.py").is_file():
        cause = f"the {PROVIDER} provider is chosen, but its plugin is missing"
    else:
        return None
    return f"System blocks reach no prompt, as {cause}. `hmem install --provider` changes that."


def label_of(note: Note) -> str:
    return note.get("label") or slug(note.title)


def render_system(blocks: Iterable[Note]) -> str:
    """Exactly what SYSTEM_BUDGET counts."""
    return "\n\n".join(f"## {label_of(block)}\n{block.text}" for block in blocks)


def limit_of(note: Note) -> int:
    """Only a reference block may declare its own limit."""
    declared = note.get("limit")
    own = note.tier == "reference" and declared.isdecimal() and len(declared) < 10
    return int(declared) if own else LIMITS.get(note.tier, NOTE_LIMIT)


def check_size(note: Note) -> None:
    if (size := len(note.text)) > (limit := limit_of(note)):
        raise Refused(
            f"The text is {size:,} characters; a {NAMES[note.tier]} holds {limit:,}. Nothing was cut or stored. "
            + CHOICES[note.tier].format(size=size)
        )


def check_budget(blocks: list[Note], added: Note) -> None:
    """Refuse `added` if it and the approved `blocks` would overflow any prompt that holds it."""
    for scope in dict.fromkeys([added.scope, *(block.scope for block in blocks)]):
        together = _seen_with(scope)
        if added.scope not in together:
            continue
        others = [block for block in blocks if block.scope in together]
        if (size := len(render_system([*others, added]))) > SYSTEM_BUDGET:
            raise Refused(
                f"With these {len(added.text):,} characters the system blocks would render as {size:,}; the budget is "
                f"{SYSTEM_BUDGET:,}, and {len(render_system(others)):,} are in use. Nothing was cut or stored. "
                f"{CHOICES['system']} `hmem status` shows which block could make room."
            )


def system_blocks(store: Store, *, without: Note | None = None) -> list[Note]:
    """The approved ones of every scope: a shared block has to fit beside each audience's own."""
    return [block for block in _approved(store, None, "system") if not without or block.path != without.path]


def _approved(store: Store, viewer: Viewer | None, tier: str) -> list[Note]:
    from ..store import catalog  # `hmem route` needs only the limits, and starts sooner without SQLite

    return catalog.notes(store, viewer, (tier,), "approved")


def _seen_with(scope: str) -> set[str]:
    audience = OWNER if scope.startswith("workspace:") else scope.partition(" workspace:")[0]
    return {SHARED, audience, scope}
