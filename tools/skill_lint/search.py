"""From the paths given, find the skills and the pages that stand beside them."""

import os
import shutil
import subprocess
from collections import deque
from pathlib import Path

from .config import Config
from .fetch import SUPPORT_FOLDERS
from .installer import pack_root
from .source import Source
from .subjects import NEVER_SEARCHED, SKILL_FILE, TEST_FOLDERS, is_markdown, is_within, link_fault, skill_file


class Search:
    """`skills` are folders, and `packs` holds those under each folder given. `pages` maps a root to the names and
    kinds of the pages in it that belong to no skill. `names` is filled later, with each installable skill's name."""

    def __init__(self, paths: list[str], config: Config) -> None:
        self.config = config
        self.packs: dict[str, list[str]] = {}
        self.names: dict[str, str] = {}
        self.loose_pages: list[str] = []
        self.pages: dict[str, dict[str, str]] = {}
        self.loops: list[str] = []
        self.unreadable: dict[str, str] = {}
        self.barren: list[str] = []
        skills: dict[str, None] = {}
        project = self._beside_skills(config.root)
        for path in paths:
            if found := self._walk(path) if os.path.isdir(path) else []:
                self.packs[path] = found
            found = found or _enclosing_skill(path)
            skills |= dict.fromkeys(found)
            pages = {name: kind for name, kind in project.items() if is_within(str(config.root / name), path)}
            self.pages.setdefault(str(config.root), {}).update(pages)
            if found and os.path.isdir(path) and path not in found and not pages:
                self.pages[path] = self._beside_skills(Path(path), docs=False)
            if os.path.isdir(path) and not found and (not pages or is_within(str(config.root), path)):
                self.barren.append(path)
        self.skills = list(skills)
        if not (self.skills or self.barren or any(self.pages.values())):
            self.barren = paths[:1]

    def _beside_skills(self, root: Path, *, docs: bool = True) -> dict[str, str]:
        patterns = [(pattern, "doc") for pattern in self.config.docs if docs]
        kinds = {}
        for pattern, kind in (*patterns, ("templates", "template"), ("PROMPT.md", "prompt")):
            for match in root.glob(pattern) if set(pattern) & set("*?[") else [root / pattern]:
                for file in match.rglob("*") if match.is_dir() else [match]:
                    wanted = is_markdown(file.name) and (kind == "doc" or file.is_file()) and not file.is_dir()
                    if wanted and not self.config.excludes(str(file)):
                        kinds[file.relative_to(root).as_posix()] = kind
        return kinds

    def _walk(self, top: str) -> list[str]:
        """Real folders go first, so a skill that is also linked elsewhere is checked once, where it lives."""
        skills, seen, excludes = [], set(), self.config.excludes
        pending = deque([(top, os.path.realpath(top), False)])
        while pending:
            folder, real, in_skill = pending.pop()
            if real in seen:
                continue
            seen.add(real)
            try:
                entries = list(os.scandir(folder))
            except OSError as error:
                entries, self.unreadable[folder] = [], error.strerror or str(error)
            if is_skill := _holds_skill(folder, [entry.name for entry in entries]):
                skills.append(folder)
            for entry in entries:
                inside, support = in_skill or is_skill, is_skill and entry.name in SUPPORT_FOLDERS
                if support or entry.name in NEVER_SEARCHED or excludes(entry.path) or _is_fixture(entry, top, inside):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append((entry.path, real + os.sep + entry.name, inside))
                elif entry.is_symlink() and not inside and link_fault(entry.path):
                    self.loops.append(entry.path)
                elif entry.is_symlink() and not inside and os.path.isdir(entry.path):
                    pending.appendleft((entry.path, os.path.realpath(entry.path), False))
        return skills


def git_ignored(paths: list[str]) -> frozenset[str]:
    """The topmost paths that git ignores in the repositories of `paths`, unless they were given themselves."""
    roots = {next((up for up in (Path(path), *Path(path).parents) if (up / ".git").exists()), None) for path in paths}
    command = "git -c core.fsmonitor=false ls-files -z --others --ignored --exclude-standard --directory"
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}  # a hook's
    found: set[str] = set()
    for root in filter(None, roots if shutil.which("git") else ()):
        listing = subprocess.run(command.split(), cwd=root, env=env, capture_output=True).stdout
        found.update(str(root / os.fsdecode(name)) for name in listing.split(b"\0") if name)
    given = found.intersection(paths)
    return frozenset(name for name in found if not any(is_within(name, path) for path in given))


def _is_fixture(entry: os.DirEntry[str], top: str, in_skill: bool) -> bool:
    """A skill may be called `test`, and so may a category under `skills`."""
    return bool(TEST_FOLDERS.match(entry.name + "/")) and (
        in_skill or not ("skills" in Path(entry).relative_to(pack_root(top)).parts or Path(entry, SKILL_FILE).exists())
    )


def _holds_skill(folder: str, names: list[str]) -> bool:
    """A page about skills may well be called skill.md; a misnamed skill has a description."""
    name = skill_file(names)
    return name == SKILL_FILE or bool(name and "\ndescription:" in Source(f"{folder}{os.sep}{name}").text)


def _enclosing_skill(path: str) -> list[str]:
    for folder in map(str, Path(path).parents):
        if _holds_skill(folder, names := os.listdir(folder) if os.access(folder, os.R_OK) else []):
            return [folder]
        if ".git" in names:
            break
    return []
