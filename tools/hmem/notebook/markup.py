"""Basic Memory's note format: observations, relations and permalinks in plain Markdown."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

PARSER = MarkdownIt("commonmark").disable("inline")
CODE_SPAN = re.compile(r"(`+).{1,2000}?\1")
WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
RELATION = re.compile(r"""(?:"([^"]+)"|'([^']+)'|([^\s\[\]]+))\s+\[\[[^\[\]]+\]\](?:\s*\((.*)\))?""")
CATEGORY = re.compile(r"\[([^\[\]()]+)\]\s+(.+)", re.DOTALL)
NO_CATEGORY = re.compile(r"[ xX/>-]|\d{1,2}:\d\d(?::\d\d)?")
TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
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
    level: int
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
            if target := link[1].split("|")[0].split("#")[0].strip():
                kind = (typed[1] or typed[2] or typed[3]) if typed else "links_to"
                found.append(Relation(kind, target, typed[4] if typed else None))
                typed = None
    return list(dict.fromkeys(found))


def headings(body: str) -> list[Heading]:
    tokens = PARSER.parse(body)
    return [
        Heading(int(token.tag[1]), tokens[at + 1].content, *token.map)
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
