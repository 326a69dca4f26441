"""What rules look at: a folder, a skill, and a Markdown page within either."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import yaml

from .config import Config
from .fetch import SUPPORT_FOLDERS, Mention, mentions
from .findings import Place
from .header import Header, load_header, quoted
from .markdown import Markdown
from .scanner import Hit
from .source import Source

SKILL_FILE = "SKILL.md"
_NOT_OURS = ".git .hg .venv venv .tox .nox .cache node_modules site-packages __pycache__"
NEVER_SEARCHED = frozenset(_NOT_OURS.split())
TEST_FOLDERS = re.compile(r"(?:^|/)[_.]*(tests?|test[_-]?(data|cases)|(test[_-])?fixtures?|e2e|evals?|snapshots)_*/")
# A skill that speaks of one of these means the user's file, even if it has one of its own.
PAPERWORK = re.compile(r"(?i)(readme|licen[cs]e|copying|notice|changelog|agents|claude|package|pyproject)(\.\w+)?$|\.")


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
        try:
            for part in name.split("/"):
                present = [".", "..", *os.listdir(self.path("/".join(found)))]
                found.append(part if part in present else min(each for each in present if each.lower() == part.lower()))
        except (OSError, ValueError):
            return None
        return "/".join(found) if os.path.exists(self.path("/".join(found))) else None


class Skill(Folder):
    """`files` holds every file's size. Symbolic links are `file_links`, which are read, or `bad_links`, and why."""

    header: Header | None
    fields: dict[object, object]
    mentions: list[Mention]

    def __init__(self, root: str, config: Config) -> None:
        super().__init__(root, config, {})
        self.files: dict[str, int] = {}
        self.bad_links: dict[str, str] = {}
        self.file_links: list[str] = []
        self.unreadable: dict[str, str] = {}
        pending = [""]
        while pending:
            pending += self._list(pending.pop())
        name = skill_file([*self.files, *self.bad_links]) or SKILL_FILE
        self.kinds[name] = "skill"
        self.main = self.page(name)
        self.mentions = list(mentions(self.main.text))
        self.named = {name, *(each.path for each in self.mentions if each.path)}  # what Hermes 0.19.0 asks for
        self.kinds |= {name: kind for name in self.files if name != self.main.name and (kind := self._kind(name))}
        self.header = header = load_header(self.main.yaml) if self.main.body_start else None
        self.fields = header.fields if header and isinstance(header.fields, dict) else {}
        self.values = {entry.path: entry.value for entry in header.entries} if header else {}

    def field(self, *path: str) -> Any:
        value: Any = self.fields
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def rewrite(self, node: yaml.Node | None, new: str | None, extra: int = 0) -> Callable[[], None] | None:
        """A fix that replaces a key or a one-line value, and `extra` characters after it. None puts it in quotes."""
        if not (node and self.main.frontmatter):
            return None
        start, end = (self.main.frontmatter.opening.end() + mark.index for mark in (node.start_mark, node.end_mark))
        old = self.main.text[start : end + extra]
        return self.main.edit(start, end + extra, new or quoted(old)) if re.fullmatch(r"[^&!|>-].*", old) else None

    def field_place(self, *path: object) -> Place:
        """Where the field's key stands, or the nearest key above it."""
        wanted = tuple(map(str, path))
        for entry in reversed(self.header.entries if self.header else ()):
            if entry.path == wanted[: len(entry.path)]:
                return self.main.in_yaml(entry.key.start_mark.line, entry.key.start_mark.column)
        return self.main.at()

    def spelling(self, name: str) -> str | None:
        return name if name in self.files else super().spelling(name)

    def blocking(self, *, whole: bool) -> list[Hit]:
        """What the scanner refuses in the named files, or in the `whole` folder as later versions download it."""
        names = [name for name in self.files if (os.path.basename(name)[0] != "." if whole else name in self.named)]
        # The scanner can take minutes over a file that is past our limits, and that is refused already.
        bounded = self.main.loaded and not (self.header and self.header.fault and self.header.fault.kind == "bounds")
        return self.config.scanner.blocking(self.root, names) if self.config.scanner and bounded else []

    def speaks_of(self, name: str) -> bool:
        return "." in name and not PAPERWORK.match(name) and name in self.main.text

    def _kind(self, name: str) -> str | None:
        top = name.partition("/")[0]
        if not is_markdown(name) or top == "assets" or (TEST_FOLDERS.search(name) and name not in self.named):
            return None
        return "template" if top == "templates" else "reference" if is_support(name) or self.speaks_of(name) else "doc"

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
                    self.file_links += [prefix + entry.name] * entry.is_symlink()
        except OSError as error:
            self.unreadable[prefix] = error.strerror or str(error)


def skill_file(names: list[str]) -> str | None:
    """SKILL.md, or else the same name in another case."""
    return SKILL_FILE if SKILL_FILE in names else next((name for name in names if name.lower() == "skill.md"), None)


def is_support(name: str) -> bool:
    return "/" in name and name.partition("/")[0] in SUPPORT_FOLDERS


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
    return "leads to a folder" if within and os.path.isdir(target) else None
