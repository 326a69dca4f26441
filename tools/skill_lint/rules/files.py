"""Can the skill be found and read at all?"""

from collections.abc import Iterator
from pathlib import Path

from ..findings import Place, Problem, rule
from ..search import Search
from ..source import MAX_BYTES, Source
from ..subjects import SKILL_FILE, Folder, Page, Skill


@rule("error", Search, spec=True)
def skill_missing(search: Search) -> Iterator[Problem]:
    """A folder given to the command holds no skill. Checking nothing is not a pass."""
    for path in search.barren:
        yield Problem(Place(path), "no skill was found here", "Name a folder with a SKILL.md in or below it.", 0, 1)


@rule("error", Skill, spec=True, fixable=True)
def file_name(skill: Skill) -> Iterator[Problem]:
    """The file must be called `SKILL.md`, in exactly that case, or nothing finds it on Linux."""
    if (name := skill.main.name) != SKILL_FILE:
        yield Problem(
            skill.main.at(),
            f"the file is called {name}",
            f"Rename it to {SKILL_FILE}.",
            name,
            SKILL_FILE,
            lambda: Path(skill.main.path).rename(skill.path(SKILL_FILE)),
        )


@rule("error", object, spec=True)
def file_unreadable(subject: object) -> Iterator[Problem]:
    """A file or folder cannot be read, so it was not checked."""
    causes = {}
    if isinstance(subject, Page) and subject.error:
        causes = {subject.path: subject.error}
    elif isinstance(subject, Skill):
        causes = {subject.path(name): cause for name, cause in subject.unreadable.items()}
    elif isinstance(subject, Search):
        causes = subject.unreadable
    for path, cause in causes.items():
        yield Problem(Place(path), f"cannot be read: {cause}", "Make it a readable file, or exclude it.", cause)


@rule("error", Folder, spec=True)
def file_size(folder: Folder) -> Iterator[Problem]:
    """A file over 1 MiB is not read. Hermes's `skill_manage` refuses support files of that size too."""
    sizes = folder.files if isinstance(folder, Skill) else {name: folder.page(name).size for name in folder.kinds}
    for name, size in sizes.items():
        if size > MAX_BYTES:
            message = f"the file has {size:,} bytes; the limit is {MAX_BYTES:,} (1 MiB)"
            yield Problem(Place(folder.path(name)), message, "Split it or leave it out.", size, MAX_BYTES)


@rule("error", object, spec=True)
def file_symlink(subject: object) -> Iterator[Problem]:
    """A symbolic link loops, or within a skill points at nothing, at a folder or out of the skill."""
    faults = dict.fromkeys(subject.loops, "is a loop") if isinstance(subject, Search) else {}
    if isinstance(subject, Skill):
        faults = {subject.path(name): fault for name, fault in subject.bad_links.items()}
    for path, fault in faults.items():
        target = str(Path(path).readlink())
        yield Problem(Place(path), f"the symbolic link {fault}", "Remove it, or put a real copy in its place.", target)


@rule("error", Page, spec=True, fixable=True)
def file_encoding(page: Page) -> Iterator[Problem]:
    """Markdown must be UTF-8, and SKILL.md must have no byte order mark: the skills CLI drops it otherwise.
    A file with a mark is converted; for any other the encoding would be a guess."""
    remedy = "Save the file as UTF-8 without a byte order mark."
    if (offset := page.undecodable) is not None:
        place = Place(page.path, page.data.count(b"\n", 0, offset) + 1, offset - page.data.rfind(b"\n", 0, offset))
        message = f"the byte 0x{page.data[offset]:02X} is not valid {page.encoding.removesuffix('-sig').upper()}"
        yield Problem(place, message, remedy, "unknown", "utf-8")
    elif page.mark and (page.kind == "skill" or page.encoding != "utf-8-sig"):
        actual = f"{page.encoding.removesuffix('-sig')} with a byte order mark"
        yield Problem(
            page.at(), f"the file is {actual}", remedy, actual, "utf-8", lambda: page.write(page.text.encode())
        )
    elif zero := page.data.find(b"\0") + 1:
        place = Place(page.path, page.data.count(b"\n", 0, zero) + 1)
        yield Problem(place, "the file holds a zero byte, as UTF-16 and binary files do", remedy, "binary", "utf-8")


@rule("error", Skill, fixable=True)
def copy_drift(skill: Skill) -> Iterator[Problem]:
    """A skill's copy of a shared file differs from its master. Only folders listed under `shared` hold masters,
    so without that setting files of the same name are unrelated."""
    for folder in map(Path, skill.config.shared):
        for name in (name for name in skill.files if name.startswith(folder.name + "/")):
            master = Source(str(skill.config.root / folder.parent / name))
            if not master.error and master.size <= MAX_BYTES and (copy := skill.page(name)).data != master.data:
                yield _drift(copy, master, (folder.parent / name).as_posix())


def _drift(copy: Source, master: Source, name: str) -> Problem:
    pairs = enumerate(zip(copy.text, master.text, strict=False))
    first = next((index for index, (a, b) in pairs if a != b), min(len(copy.text), len(master.text)))
    remedy = f"Make the change in {name}, then run skill-lint --fix, which overwrites this copy."
    message = f"this copy differs from its master, {name}"
    return Problem(copy.at(first), message, remedy, "differs", name, lambda: copy.write(master.data))
