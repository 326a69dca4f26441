"""What every prompt of the owner's holds. Hermes may give a scheduled run none of it."""

from pathlib import Path

from ..hermes import memory_files, program
from ..notes import tiers
from ..store import catalog, workspaces
from ..store.folder import Store
from ..store.note import REVIEWED_TIERS
from ..store.scope import OWNER


def standing_text(store: Store, folder: Path | None) -> str:
    """Raises if a part cannot be read: a wake is better missed than run without the user's rules."""
    home = store.home
    files = [memory_files.read(home, target) for target in memory_files.FILE_NAMES if home.config.shows(target)]
    entries = [entry for file in files for entry in memory_files.parse(file.text)]
    verdicts = program.blocked(home, entries) or [None] * len(entries)
    passed = [entry for entry, verdict in zip(entries, verdicts, strict=True) if not verdict]
    approved = catalog.notes(store, workspaces.viewer(home, OWNER, folder), REVIEWED_TIERS, "approved")
    blocks = [note for note in approved if note.tier == "system" or note.get("priority") == "explicit"]
    return "\n".join(filter(None, [*passed, tiers.render_system(blocks)]))
