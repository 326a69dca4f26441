"""What rules look at: a folder, a skill, and a Markdown page within either."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from .config import Config
from .fetch import SUPPORT_FOLDERS, Mention, mentions
from .findings import Place
from .header import Header, load_header
from .markdown import Markdown
from .source import Source

SKILL_FILE = "SKILL.md"
NEVER_SEARCHED = frozenset(
    {".git", ".hg", ".venv", "venv", ".tox", ".nox", ".cache", "node_modules", "site-packages", "__pycache__"}
)
# A skill that speaks of one of these means the user's file, even if it has one of its own.
_EVERY_PROJECT_HAS = re.compile(r"(?i)(readme|licen[cs]e|notice|changelog|agents|claude|package|pyproject)\b|\.")


class Page(Source):
    """`kind` is skill, reference, template, prompt or doc. `name` is the path within the folder, with slashes."""

    def __init__(self, folder: "Folder", name: str, kind: str) -> None:
        super().__init__(folder.path(name))
        self.folder, self.name, self.kind = folder, name, kind
        self.frontmatter = self.fences(displaced=kind == "skill")
        closing = self.frontmatter.closing if self.frontmatter else None
        self.body_start = closing.end() if closing else 0
        self.yaml = self.text[self.frontmatter.opening.end() : closing.start()] if self.frontmatter and closing else ""

    @cached_property
    def markdown(self) -> Markdown:
        return Markdown(self.text, self.body_start)

    def in_yaml(self, line: int, column: int = 0) -> Place:
        first = self.text.count("\n", 0, self.frontmatter.opening.end() if self.frontmatter else 0) + 1
        return Place(self.path, first + line, column + 1)


class Folder:
    """Pages whose links resolve against one root. It caches what it reads, so make a new one after a change."""

    def __init__(self, root: str, config: Config, kinds: dict[str, str]) -> None:
        self.root, self.config, self.kinds = root, config, kinds
        self._pages: dict[str, Page] = {}

    def path(self, name: str) -> str:
        return self.root.rstrip(os.sep) + os.sep + name.replace("/", os.sep)

    def page(self, name: str) -> Page:
        if name not in self._pages:
            self._pages[name] = Page(self, name, self.kinds.get(name, "doc"))
        return self._pages[name]

    def spelling(self, name: str) -> str | None:
        """The name as it is on disk, whatever its case and the file system's habits; None if there is no such file."""
        found: list[str] = []
        for part in name.split("/"):
            try:
                present = [".", "..", *os.listdir(self.path("/".join(found)))]
            except OSError:
                return None
            alike = [part] if part in present else sorted(other for other in present if other.lower() == part.lower())
            if not alike:
                return None
            found.append(alike[0])
        return "/".join(found) if os.path.exists(self.path("/".join(found))) else None


class Skill(Folder):
    """`files` holds the size of every file; `bad_links` holds what is wrong with each unusable symbolic link."""

    def __init__(self, root: str, config: Config) -> None:
        super().__init__(root, config, {})
        self.files: dict[str, int] = {}
        self.bad_links: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        pending = [""]
        while pending:
            pending += self._list(pending.pop())
        name = skill_file([*self.files, *self.bad_links]) or SKILL_FILE
        self.kinds[name] = "skill"
        self.main = self.page(name)
        self.kinds |= {name: kind for name in self.files if name != self.main.name and (kind := self._kind(name))}

    @cached_property
    def header(self) -> Header | None:
        return load_header(self.main.yaml) if self.main.body_start else None

    @cached_property
    def fields(self) -> dict[object, object]:
        return self.header.fields if self.header and isinstance(self.header.fields, dict) else {}

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(mentions(self.main.text))

    def field_place(self, *path: object) -> Place:
        """Where the field's key stands, or the nearest key above it."""
        wanted = tuple(map(str, path))
        for entry in reversed(self.header.entries if self.header else ()):
            if entry.path == wanted[: len(entry.path)]:
                return self.main.in_yaml(entry.key.start_mark.line, entry.key.start_mark.column)
        return self.main.at()

    def spelling(self, name: str) -> str | None:
        return name if name in self.files else super().spelling(name)

    def speaks_of(self, name: str) -> bool:
        return "." in name and not _EVERY_PROJECT_HAS.match(name) and name in self.main.text

    def _kind(self, name: str) -> str | None:
        top = name.partition("/")[0]
        if not is_markdown(name) or top == "assets":
            return None
        if top == "templates":
            return "template"
        return "reference" if top in SUPPORT_FOLDERS or self.speaks_of(name) else None

    def _list(self, prefix: str) -> Iterator[str]:
        """Record one folder's files and yield its subfolders, apart from those that are skills themselves."""
        try:
            entries = list(os.scandir(self.path(prefix)))
            if prefix and not is_support(prefix) and any(entry.name == SKILL_FILE for entry in entries):
                return
            for entry in entries:
                if entry.name in NEVER_SEARCHED or self.config.excludes(entry.path):
                    continue
                if entry.is_symlink() and (fault := link_fault(entry.path, within=self.root)):
                    self.bad_links[prefix + entry.name] = fault
                elif entry.is_dir(follow_symlinks=False):
                    yield f"{prefix}{entry.name}/"
                else:
                    self.files[prefix + entry.name] = entry.stat().st_size
        except OSError as error:
            self.unreadable[prefix] = error.strerror or str(error)


def skill_file(names: list[str]) -> str | None:
    """SKILL.md, or else the same name in another case."""
    return SKILL_FILE if SKILL_FILE in names else next((name for name in names if name.lower() == "skill.md"), None)


def is_support(name: str) -> bool:
    top, slash, _ = name.partition("/")
    return bool(slash) and top in SUPPORT_FOLDERS


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown"))


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def link_fault(path: str, within: str | None = None) -> str | None:
    """Why this symbolic link cannot be followed, or leads out of the folder `within`."""
    try:
        target = os.path.realpath(path, strict=True)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return "points at nothing" if within else None
    except OSError:
        return "is a loop"
    if is_within(os.path.realpath(os.path.dirname(path)), target):
        return "is a loop"
    if within and not is_within(target, os.path.realpath(within)):
        return "leads out of the skill"
    return "leads to a folder, which a download does not follow" if within and os.path.isdir(target) else None
