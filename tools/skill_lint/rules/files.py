"""Can the skill be found and read at all?"""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..fetch import SUPPORT_FOLDERS
from ..findings import Place, Problem, rule, some
from ..needs import THROUGH_VARIABLE, is_spare, needed
from ..search import Search
from ..source import MAX_BYTES, Source
from ..subjects import SKILL_FILE, Folder, Page, Skill

_VERBS = r"(mkdir|touch|writ|sav|creat|stor|append|export|output|generat|record|log)\w*( -p|[^./`,]* (to|in|into|as))?"
_WRITTEN = re.compile(rf"""(?i)(\s>>?|\s-o|--out\S*|\b{_VERBS})[ ="`]*$""")
_IN_SUPPORT = re.compile(rf"""(?<![^`\s"'])(\./|)((?:{"|".join(SUPPORT_FOLDERS)})/[\w./-]*\.\w+)(?![\w/*{{<-])""")
_SAMPLE = re.compile(r"(?i)(\bexamples?\b(?!/)|e\.g\.|such as).*`$")
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_ROOTS = {"CLAUDE_PLUGIN_ROOT": [0, 1, 2, 3], "baseDir": [0, 2]}  # how far above the skill a variable may point


@rule("error", Search, spec=True)
def skill_missing(search: Search) -> Iterator[Problem]:
    """A folder given to the command holds no skill. Checking nothing is not a pass."""
    for path in search.barren:
        yield Problem(Place(path), "no skill was found here", "Name a folder with a SKILL.md in or below it.", 0, 1)


@rule("error", Skill, "hermes skills-cli spec", spec=True, fixable=True)
def file_name(skill: Skill) -> Iterator[Problem]:
    """The file must be called `SKILL.md`, in exactly that case, or nothing finds it on Linux."""
    if (name := skill.main.name) != SKILL_FILE:
        fix = partial(skill.main.rename, skill.path(SKILL_FILE))
        yield Problem(skill.main.at(), f"the file is called {name}", "Rename it to SKILL.md.", name, SKILL_FILE, fix)


@rule("error", object, spec=True)
def file_unreadable(subject: object) -> Iterator[Problem]:
    """A file or folder cannot be read, so it was not checked."""
    causes = subject.unreadable if isinstance(subject, Search) else {}
    if isinstance(subject, Page) and subject.error:
        causes = {subject.path: subject.error}
    elif isinstance(subject, Skill):
        causes = {subject.path(name): cause for name, cause in subject.unreadable.items()}
    for path, cause in causes.items():
        yield Problem(Place(path), f"cannot be read: {cause}", "Make it a readable file, or exclude it.", cause)


@rule("error", Folder, spec=True)
def file_size(folder: Folder) -> Iterator[Problem]:
    """A page over 1 MiB is not read, and Hermes's scanner blocks a download so large. Outside SKILL.md a warning."""
    sizes = {name: folder.page(name).size for name in folder.kinds}
    if isinstance(folder, Skill):
        sizes |= {name: folder.files.get(name, 0) for name in folder.named}
    for name in (name for name, size in sizes.items() if size > MAX_BYTES):
        place, severity = Place(folder.path(name)), None if folder.kinds.get(name) == "skill" else "warning"
        message = f"the file has {sizes[name]:,} bytes; the limit is {MAX_BYTES:,} (1 MiB)"
        yield Problem(place, message, "Split it or leave it out.", sizes[name], MAX_BYTES, None, severity)


@rule("warning", object, spec=True)
def file_symlink(subject: object) -> Iterator[Problem]:
    """A symbolic link loops or is in a skill. From GitHub, Hermes leaves it out, or aborts if SKILL.md names it."""
    remedy = "Remove it, or put a real copy in its place."
    for path in subject.loops if isinstance(subject, Search) else ():
        yield Problem(Place(path), "the symbolic link is a loop", remedy, os.readlink(path))
    if isinstance(subject, Skill):
        for name, fault in (dict.fromkeys(subject.file_links, "leads to a file") | subject.bad_links).items():
            named = any(f"{mention.path}/".startswith(name + "/") for mention in subject.mentions)
            severity, agents = "error" if named else None, "hermes" if fault.startswith("leads") else None
            if named or not agents or not is_spare(name):
                path, message = subject.path(name), f"the symbolic link {fault}, and is not downloaded"
                yield Problem(Place(path), message, remedy, os.readlink(path), None, None, severity, agents)


@rule("warning", Page, spec=True)
def file_missing(page: Page) -> Iterator[Problem]:
    """A file behind `scripts/`, `${CLAUDE_SKILL_DIR}`, `{baseDir}` or the like is missing, and not to be written."""
    searched = page.kind == "skill" and any(f"{folder}/" in page.text for folder in SUPPORT_FOLDERS)
    matches = [*_IN_SUPPORT.finditer(page.text)] if searched else []
    if page.kind in ("skill", "reference") and any(mark in page.text for mark in "${<"):
        matches += THROUGH_VARIABLE.finditer(page.text)
    for name, found in {posixpath.normpath(found[2].rstrip(".:*") or "."): found for found in matches[::-1]}.items():
        paths = ["../" * up + name for up in _ROOTS.get(found[1], [0])]
        before = page.text[max(found.start() - 60, 0) : found.start()].rpartition("\n")[2]
        plain = re.fullmatch(r"[\w./-]*\w[.:*]*", found[2]) and "..." not in found[2] and not _WRITTEN.search(before)
        sample = not found[1] and _SAMPLE.search(page.text[page.text.rfind("\n", 0, found.start()) + 1 : found.start()])
        if plain and not sample and not any(page.folder.spelling(path) == path for path in paths):
            yield Problem(page.at(found.start()), f"{name} does not exist", "Add the file or correct the path.", name)


@rule("warning", Skill, "skills-cli hermes-later")
def file_dropped(skill: Skill) -> Iterator[Problem]:
    """The skills CLI leaves out `metadata.json` and `__pypackages__`, and later versions of Hermes every dotfile."""
    for agent, pattern in (("skills-cli", r"(^|/)metadata\.json$|__pypackages__/"), ("hermes-later", r"/\.[^/]*$")):
        dropped = {name for name in skill.files if re.search(pattern, name)}
        if names := sorted(dropped and dropped & needed(skill)):
            message = f"the installer leaves out {some(names)}"
            yield Problem(Place(skill.path(names[0])), message, "Rename it.", names[0], agents=agent)


@rule("error", Page, spec=True, fixable=True)
def file_encoding(page: Page) -> Iterator[Problem]:
    """Markdown must be UTF-8, and skills-ref refuses a byte order mark in SKILL.md. A file with a mark is converted;
    for any other the encoding would be a guess. Outside SKILL.md a warning."""
    remedy, severity = "Save the file as UTF-8 without a byte order mark.", None if page.kind == "skill" else "warning"
    if page.loaded and page.mark and (page.kind == "skill" or page.encoding != "utf-8-sig"):
        actual = f"{page.encoding.removesuffix('-sig')} with a byte order mark"
        fix, agents = partial(page.write, page.text.encode()), "spec" if page.encoding == "utf-8-sig" else None
        yield Problem(page.at(), f"the file is {actual}", remedy, actual, "utf-8", fix, severity, agents)
    elif (offset := page.data.find(b"\0") if page.undecodable is None else page.undecodable) >= 0:
        place = Place(page.path, page.data.count(b"\n", 0, offset) + 1, offset - page.data.rfind(b"\n", 0, offset))
        invalid = f"the byte 0x{page.data[offset]:02X} is not valid {page.encoding.removesuffix('-sig').upper()}"
        message = "the file holds a zero byte, as UTF-16 and binary files do" if page.loaded else invalid
        yield Problem(place, message, remedy, "binary" if page.loaded else "unknown", "utf-8", None, severity)


@rule("warning", Skill, "claude-code")
def claude_bang(skill: Skill) -> Iterator[Problem]:
    """Some versions of Claude Code run what follows a code span that ends in `!`, and then fail to load the skill."""
    page = skill.main
    for span in _CODE_SPAN.finditer(page.text, page.body_start) if "!`" in page.text else ():
        if span[1] == "`" and span[2].endswith("!") and page.text.find("`", span.end()) > 0:
            message = "some versions of Claude Code run what follows this code span, which ends in !, as a command"
            yield Problem(page.at(span.start()), message, "Put a space between each such ! and its backtick.", span[2])
            return


@rule("error", Skill, fixable=True)
def copy_drift(skill: Skill) -> Iterator[Problem]:
    """A skill's copy of a file differs from its master in a folder listed under `shared`."""
    for folder in map(Path, skill.config.shared):
        for name in (name for name in skill.files if name.startswith(folder.name + "/")):
            master = Source(str(skill.config.root / folder.parent / name))
            if not master.error and master.size <= MAX_BYTES and (copy := skill.page(name)).data != master.data:
                first = len(os.path.commonprefix([copy.text, master.text]))  # noqa: RUF071 (text, not paths)
                message = f"this copy differs from its master, {(source := (folder.parent / name).as_posix())}"
                remedy = f"Make the change in {source}, then run skill-lint --fix, which overwrites this copy."
                yield Problem(copy.at(first), message, remedy, "differs", source, partial(copy.write, master.data))
