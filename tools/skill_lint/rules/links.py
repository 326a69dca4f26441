"""Links, images and anchors. Other sites are never contacted."""

import posixpath
import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from ..findings import Place, Problem, rule
from ..markdown import EXTERNAL, Link, possible_targets
from ..subjects import SKILL_FILE, Page, Skill, is_markdown, is_support

_ABSOLUTE = re.compile(r"[/\\]|~/|[A-Za-z]:|(?i:file):")
_PLACEHOLDER = re.compile(r"\{.*\}|^\$\w|^(\.\.\.|…)$")
# Looked at only when there is no such file: `url`, `PR_LINK`, `path/to/a.md`.
_WORDS = "ur[il]|link|href|src|path|file(name)?|image|page|target|source|address|doi|here|placeholder|todo|tbd|xxx"
_STAND_IN = re.compile(rf"(?i)(?![./])([^./]{{0,40}}[ _<\[-])?({_WORDS})(\d|[_-][^./]*|[>\]])?|.{{0,40}}path/to/.*")
_HINTS = 20  # for each page: one hint compares the anchor with every heading
_ALWAYS_THERE = re.compile(r"|top|L\d+(-L\d+)?")


class Verdict(NamedTuple):
    """`name` is the file that the link reaches or was meant to, as it is spelled on disk."""

    fault: str
    name: str


def judge(page: Page, target: str) -> Verdict | None:
    if EXTERNAL.match(target) or _PLACEHOLDER.search(target):
        return None
    address, _, anchor = target.partition("#")
    path, folder = unquote(address.partition("?")[0]), page.folder
    name = posixpath.normpath(posixpath.join(posixpath.dirname(page.name), path)) if path else page.name
    leaves = _ABSOLUTE.match(path) or name.partition("/")[0] == ".."
    if leaves and page.kind != "doc" and isinstance(folder, Skill) and not _in_sibling(folder, name):
        return None if _STAND_IN.fullmatch(path) else Verdict("escapes", name)
    name = name.lstrip("/") or "."  # outside a skill, a leading slash is the project's root, as on GitHub
    if (spelled := folder.spelling(name)) != name:
        return Verdict("case", spelled) if spelled else None if _STAND_IN.fullmatch(path) else Verdict("broken", name)
    other = folder.page(name) if is_markdown(name) and not _ALWAYS_THERE.fullmatch(anchor) else None
    if other and other.loaded and not other.markdown.has_anchor(unquote(anchor)):
        return Verdict("anchor", name)
    if page.kind == "doc" or leaves or name in (".", page.name, SKILL_FILE) or is_support(name + "/"):
        return None
    return Verdict("outside", name) if isinstance(folder, Skill) else None


def _in_sibling(skill: Skill, name: str) -> bool:
    """Whether the path is meant for a skill beside this one, which is there once the pack is installed."""
    folders = [path for path in accumulate(name.split("/"), posixpath.join) if not path.endswith("..")]
    meant = len(folders) > 1 and name.endswith("/" + SKILL_FILE)
    return name[:3] == "../" and (meant or any(skill.spelling(f"{folder}/{SKILL_FILE}") for folder in folders))


@lru_cache(maxsize=1)
def _verdicts(page: Page) -> list[tuple[Link, Verdict]]:
    """Templates are skipped: their links are meant for wherever the filled-in copy goes."""
    targets = set() if page.kind == "template" else possible_targets(page.text)
    if targets is not None and not any(judge(page, target) for target in targets):
        return []
    return [(link, verdict) for link in page.markdown.links if (verdict := judge(page, link.target))]


def faulty_links(page: Page, fault: str) -> Iterator[tuple[Place, str, str]]:
    """The place, the destination as written and the file concerned, for each link with this fault."""
    for link, verdict in _verdicts(page):
        if verdict.fault == fault:
            yield Place(page.path, link.line, link.column), link.target, verdict.name


@rule("warning", Page, spec=True)
def link_broken(page: Page) -> Iterator[Problem]:
    """A link or image (inline, reference-style or HTML) points at no file. Code and stand-ins like `url` pass."""
    for place, target, name in faulty_links(page, "broken"):
        yield Problem(place, f"the link {target} points at nothing", f"Create {name} or correct the link.", target)


@rule("warning", Page, spec=True, fixable=True)
def link_case(page: Page) -> Iterator[Problem]:
    """A link differs from the file's name in case. It works on macOS and Windows, and fails everywhere else."""
    for place, target, name in faulty_links(page, "case"):
        message = f"the link {target} differs in case from {name}"
        yield Problem(place, message, "Spell it as the file is.", target, name, _respell(page, place, target, name))


def _respell(page: Page, place: Place, target: str, name: str) -> Callable[[], None] | None:
    written = target.partition("#")[0]
    right = posixpath.relpath("/" + name, "/" + posixpath.dirname(page.name))
    right = "./" + right if written.startswith("./") else right
    inline_link = re.compile(rf"!?\[[^\]]*\]\(<?({re.escape(written)})[#>)\s]")
    found = inline_link.match(page.text, page.line_starts[place.line - 1] + place.column - 1)
    return page.edit(*found.span(1), right) if found and right.lower() == written.lower() else None


@rule("warning", Page, spec=True)
def link_anchor(page: Page) -> Iterator[Problem]:
    """A link names a heading that its file does not have. Ids are made as GitHub makes them, and case counts."""
    for count, (place, target, name) in enumerate(faulty_links(page, "anchor")):
        anchor = unquote(target.partition("#")[2])
        near = get_close_matches(anchor.lower(), page.folder.page(name).markdown.anchors, 1) if count < _HINTS else []
        remedy = f"Did you mean #{near[0]}?" if near else "Add the heading or correct the link."
        yield Problem(place, f"{name} has no heading #{anchor}", remedy, target)


@rule("warning", Page, spec=True)
def link_escapes(page: Page) -> Iterator[Problem]:
    """A link leads out of the skill, and not into another of the pack. Installers copy a skill's folder alone."""
    for place, target, _ in faulty_links(page, "escapes"):
        yield Problem(place, f"the link {target} leaves the skill", "Copy the file in, or link to a URL.", target)
