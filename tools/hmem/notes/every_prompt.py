"""What Hermes has in every prompt, for an agent that it does not give that prompt to."""

from ..hermes import memory_files, program
from ..store import catalog, facts
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.kinds import REVIEWED_TIERS
from ..store.scope import Viewer
from . import tiers


def text(store: Store, viewer: Viewer) -> str:
    """The entries that pass Hermes's filter, then the approved blocks and instructions. Raises if one is unreadable."""
    home = store.home
    files = [memory_files.read(home, target) for target in memory_files.FILE_NAMES if home.config.shows(target)]
    entries = [entry for file in files for entry in memory_files.parse(file.text)]
    entries = [entry for entry in entries if not facts.of(home, entry).has_passed]
    reasons = program.blocked(home, entries) or [None] * len(entries)
    passed = [entry for entry, reason in zip(entries, reasons, strict=True) if not reason]
    approved = catalog.notes(store, viewer, REVIEWED_TIERS, "approved")
    blocks = [note for note in approved if note.tier == "system" or note.get("priority") == "explicit"]
    return Credentials(home).mask("\n".join(filter(None, [*passed, tiers.render_system(blocks)])))
