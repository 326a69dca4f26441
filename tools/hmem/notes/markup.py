"""Basic Memory's note format: observations, relations and permalinks in plain Markdown."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

PARSER = MarkdownIt("commonmark").disable("inline")
CODE_SPAN = re.compile(r"(`+).{1,2000}?\1")
WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
RELATION = re.compile(r"""(?:"([^"]+)"|'([^']+)'|([^\s\[\]]+))\s+\[\[[^\[\]]+\]\](?:\s*\((.*)\))?""")
CATEGORY = re.compile(r"\[([^\[\]()]+)\]\s+(.+)", re.DOTALL)
NO_CATEGORY = re.compile(r"[ xX/>-]|\d{1,2}:\d\d(?::\d\d)?")
TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
_LINK_OR_CODE = re.compile(
    r"^[ \t]*(```|~~~)(?s:.*?)(?:\1|\Z)|`[^`\n]*`|\[\[(?P<link>[^\[\]\\\n]{1,300})\]\]", re.MULTILINE
)
_TABLE_BAR = "\\|"
CONTEXT = re.compile(r"\s\(([^()]*)\)$")


@dataclass(frozen=True)
class Observation:
    category: str
    text: str
    tags: list[str]
    context: str | None


@dataclass(frozen=True)
class Relation:
    type: str
    target: str
    context: str | None = None


@dataclass(frozen=True)
class Heading:
    text: str
    start: int
    end: int
    """Line numbers from 0; `end` is the first line after the heading."""


def observations(body: str) -> list[Observation]:
    found = []
    for line in (line for line, in_list in _lines(body) if in_list):
        match = CATEGORY.fullmatch(line)
        if match and NO_CATEGORY.fullmatch(match[1]):
            continue
        category, text = (match[1].strip(), match[2]) if match else ("note", line)
        tags = TAG.findall(CODE_SPAN.sub("", text))
        if match or tags:
            context = CONTEXT.search(text)
            found.append(Observation(category, CONTEXT.sub("", text), tags, context[1] if context else None))
    return found


def relations(body: str) -> list[Relation]:
    found = []
    for line, in_list in _lines(body) if "[[" in body else ():
        prose = CODE_SPAN.sub("", line)
        typed = RELATION.fullmatch(prose) if in_list else None
        for link in WIKILINK.finditer(prose):
            if target := _target(link[1]):
                kind = (typed[1] or typed[2] or typed[3]) if typed else "links_to"
                found.append(Relation(kind, target, typed[4] if typed else None))
                typed = None
    return list(dict.fromkeys(found))


def _target(link: str) -> str:
    """`[[cache-design|Cache design]]` is only Obsidian's way to write `[[Cache design]]`."""
    target, _, shown = (part.strip() for part in link.replace("\\|", "|").partition("|"))
    target, shown = (name.split("#")[0].strip() for name in (target, shown))
    return shown if shown and permalink(shown) == permalink(target) else target


def relinked(text: str, file_of: Callable[[str], str | None]) -> str:
    """Each link outside code whose target `file_of` gives another name leads there, and reads as before."""

    def relink(match: re.Match[str]) -> str:
        if not match["link"]:
            return match[0]
        place, bar, shown = match["link"].partition("|")
        target, sign, heading = place.partition("#")
        if not (file := file_of(target.strip())):
            return match[0]
        in_table = text[text.rfind("\n", 0, match.start()) + 1] == "|"
        return f"[[{file}{sign}{heading}{bar or (_TABLE_BAR if in_table else '|')}{shown or place}]]"

    return _LINK_OR_CODE.sub(relink, text)


def headings(body: str) -> list[Heading]:
    tokens = PARSER.parse(body)
    return [
        Heading(tokens[at + 1].content, *token.map)
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]


def permalink(path: str) -> str:
    """`Specs/API Design v2.md` gives `specs/api-design-v2`. Accents go; other scripts stay as they are."""
    text = "".join(_unaccented(char) for char in path.removesuffix(".md"))
    text = re.sub(r"['’]", "", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", text)).lower()
    return "/".join(re.sub(r"(?:[^\w.]|_)+", "-", part).strip("-") for part in text.split("/"))


def _unaccented(char: str) -> str:
    base = unicodedata.normalize("NFKD", char)[0]
    return base if base.isascii() else char


def _lines(body: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph outside code, with whether it is a list item."""
    # Text pasted from a web page has no-break spaces, after which a dash would start no list.
    tokens = PARSER.parse(body.replace("\xa0", " "))
    for at, token in enumerate(tokens):
        if token.type == "inline":
            yield token.content.strip(), at >= 2 and tokens[at - 2].type == "list_item_open"
