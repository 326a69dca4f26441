"""Copy the pack's skills into a home. A receipt of digests tells our untouched copies from the user's work."""

import codecs
import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..base import pack, state
from ..base.files import TEMPORARY, locked, write_atomic
from ..base.state import State
from ..store.folder import Store

Digests = dict[str, str]
Status = Literal["installed", "updated", "current", "removed", "kept"]
LITTER = (".DS_Store", "Thumbs.db", TEMPORARY)
MERGED = ("loop-start", "loop-stop")
"""Earlier releases had these skills, which are now part of task-memory."""
EDITED = "it has been edited"
FOREIGN = "hmem did not install it"


@dataclass(frozen=True)
class SkillOutcome:
    name: str
    status: Status
    path: Path
    reason: str | None = None
    """Why a skill was kept as it is."""


class SkillsReceipt:
    """For each skill that we installed, the digests of the files that we wrote."""

    def __init__(self, store: Store) -> None:
        self.path = store.home.ours / State.INSTALLED_SKILLS
        # Without the file, the skills that are installed count as the user's own.
        held = state.read(self.path, lambda skills: {name: dict(digests) for name, digests in skills.items()})
        self.skills: dict[str, Digests] = held or {}

    def record(self, name: str, digests: Digests | None) -> None:
        if self.skills.get(name) == digests:
            return
        if digests is None:
            del self.skills[name]
        else:
            self.skills[name] = digests
        state.write(self.path, self.skills)


def install(store: Store) -> list[SkillOutcome]:
    """Add missing skills, update untouched ones, and remove untouched ones that the pack no longer has."""
    sources = _sources()
    store.create()
    with locked(store.lock_path):
        receipt = SkillsReceipt(store)
        outcomes = [_install(source, store.home.path / "skills", receipt) for source in sources.values()]
        retired = [folder for folder in _present(store) if folder.name in receipt.skills.keys() - sources.keys()]
        return outcomes + [_remove(folder, receipt) for folder in retired]


def uninstall(store: Store) -> list[SkillOutcome]:
    """Remove the skills that we installed and nobody has changed."""
    names = _sources().keys() | SkillsReceipt(store).skills.keys()
    if not (folders := [folder for folder in _present(store) if folder.name in names]):
        return []
    store.create()
    with locked(store.lock_path):
        receipt = SkillsReceipt(store)
        return [_remove(folder, receipt) for folder in folders]


def outdated(store: Store) -> list[str]:
    """The untouched skills that `install` would update or remove."""
    folder, receipt = store.home.path / "skills", SkillsReceipt(store)
    return [
        name
        for name, written in receipt.skills.items()
        if written != _digests(pack.SKILLS / name) and _digests(folder / name) == written
    ]


def old_copies(store: Store) -> list[str]:
    """The pack's skills that came another way, or were edited, and are of another release. `install` leaves them."""
    folder, current = store.home.path / "skills", f'version: "{pack.version()}"'.encode()
    pages = (page for name in [*_sources(), *MERGED] for page in _pages(folder, name))
    names = {page.parent.name for page in pages if current not in page.read_bytes()}
    written = SkillsReceipt(store).skills
    return sorted(name for name in names if written.get(name) != _digests(folder / name))


def _pages(folder: Path, name: str) -> list[Path]:
    """Hermes also loads skills from category folders."""
    return [*folder.glob(f"{name}/SKILL.md"), *folder.glob(f"[!.]*/{name}/SKILL.md")]


def _sources() -> dict[str, Path]:
    return {file.parent.name: file.parent for file in sorted(pack.SKILLS.glob("*/SKILL.md"))}


def _present(store: Store) -> list[Path]:
    return sorted((store.home.path / "skills").glob("*"))


def _install(source: Path, skills: Path, receipt: SkillsReceipt) -> SkillOutcome:
    name, target, wanted = source.name, skills / source.name, _digests(source)
    fresh = not (target.exists() or target.is_symlink())
    if fresh:
        # Hermes refuses a name that it finds twice.
        if twins := _pages(skills, name):
            return SkillOutcome(name, "kept", twins[0].parent, FOREIGN)
        # Recorded first, so that the next run finishes a copy that was cut short.
        receipt.record(name, wanted)
    found = _digests(target)
    if found != wanted:
        if reason := _reason_to_keep(target, receipt, wanted):
            return SkillOutcome(name, "kept", target, reason)
        # SKILL.md goes last: Hermes must not load a skill whose references are still missing.
        for path in sorted(wanted, key=lambda path: path == "SKILL.md"):
            write_atomic(target / path, (source / path).read_bytes(), 0o644)
        for path in found.keys() - wanted.keys():
            (target / path).unlink()
    if name in receipt.skills:
        receipt.record(name, wanted)
    return SkillOutcome(name, "installed" if fresh else "current" if found == wanted else "updated", target)


def _remove(folder: Path, receipt: SkillsReceipt) -> SkillOutcome:
    if reason := _reason_to_keep(folder, receipt, {}):
        return SkillOutcome(folder.name, "kept", folder, reason)
    shutil.rmtree(folder)
    receipt.record(folder.name, None)
    return SkillOutcome(folder.name, "removed", folder)


def _reason_to_keep(folder: Path, receipt: SkillsReceipt, wanted: Digests) -> str | None:
    written = receipt.skills.get(folder.name)
    if written is None or folder.is_symlink() or folder.is_file():
        return FOREIGN
    ours = all(digest in (written.get(path), wanted.get(path)) for path, digest in _digests(folder).items())
    return None if ours and not any(path.is_symlink() for path in folder.rglob("*")) else EDITED


def _digests(folder: Path) -> Digests:
    """Line endings and a byte order mark are an editor's doing, and do not count as edits."""
    digests = {}
    for file in folder.rglob("*"):
        if file.is_file() and not file.name.endswith(LITTER):
            content = file.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
            digests[file.relative_to(folder).as_posix()] = hashlib.sha256(content).hexdigest()
    return digests
