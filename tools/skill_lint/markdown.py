"""Links, anchors and code blocks, as markdown-it reads them."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from html.parser import HTMLParser
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]+:|//"
EXTERNAL = re.compile(rf"(?!(?i:file):)(?:{_SCHEME})")
# Every destination follows `](`, `]:` or an HTML attribute. One with no escape, entity or bracket is taken as written.
_OPENER = re.compile(rf"\][(:](?:[ \t]*(?:({EXTERNAL.pattern})|([\w./#%-]+)(?=[) \t\r\n]|\Z)))?")
_TAG = re.compile(r"<(?:(?:a|img|source|video|audio)[\s/]|file:)", re.IGNORECASE)
_PASSAGE_END = re.compile(r"\n\n(?=\S)")
_MAY_REACH_ON = re.compile(r"```|~~~|[<>]")
_MAY_HOLD_ANCHOR = re.compile(r"#|<|=[ \t]*$|-[ \t]*$", re.MULTILINE)
_PLAIN_BLOCK = r"(?:```\w*\n(?:(?!.*```).*\n)*```|#{1,6} (?P<title>[^\\`*_\[<&#\n]+))(?=\n)"
_LANDMARK = re.compile(rf"\n(?:{_PLAIN_BLOCK}|(?P<doubt> {{0,3}}(?:<|```|~~~)))")
_MARKUP = frozenset("\\`*_[<&\n")
_CUSTOM_ID = re.compile(r"\{#([\w-]+)\}$")


class Link(NamedTuple):
    target: str
    line: int
    column: int


def possible_targets(text: str) -> set[str] | None:
    """Every local destination that a link in this text could have, or None if only the parser can tell.
    It may list too many (sample text in a code block), never too few. If all are sound, nothing needs parsing."""
    if _TAG.search(text):
        return None
    targets = set()
    for match in _OPENER.finditer(text):
        if match[2]:
            targets.add(match[2])
        elif not match[1] and (match[0] == "](" or _may_define(text, match.start())):
            return None
    return targets


def _may_define(text: str, bracket: int) -> bool:
    """False for `def f() -> list[str]:`. Only indentation, quote and list markers come before a definition."""
    before, opening, _ = text[max(bracket - 200, 0) : bracket].rpartition("[")
    before = before.rpartition("\n")[2].rpartition("\r")[2]
    return not opening or before.endswith("\\") or not before.strip(" \t>-+*.)0123456789")


class Markdown:
    """Each question parses only the passages that can hold its answer."""

    def __init__(self, text: str, start: int) -> None:
        self._skipped = text.count("\n", 0, start)
        self._text = text[start:].replace("\r\n", "\n").replace("\r", "\n")
        self._env: dict[str, Any] = {}

    @cached_property
    def links(self) -> list[Link]:
        def may_link(text: str) -> bool:
            return "<" in text or ("[" in text if defines else "](" in text and possible_targets(text) != set())

        defines, found = "]:" in self._text, list[Link]()
        for block in self._blocks(may_link):
            if block.type == "html_block":
                found += self._placed(block, _html_targets(block.content))
            elif block.type == "inline" and may_link(block.content):
                found += self._placed(block, self._inline_targets(block))
        return found

    def has_anchor(self, anchor: str) -> bool:
        return anchor in self._plain_anchors or anchor in self.anchors

    @cached_property
    def _plain_anchors(self) -> set[str]:
        """The headings that need no parser: at the margin, without markup, and above any HTML or unusual fence."""
        landmarks = takewhile(lambda found: not found["doubt"], _LANDMARK.finditer(f"\n{self._text}\n"))
        return {_slug(found["title"].strip()) for found in landmarks if found["title"]}

    @cached_property
    def anchors(self) -> set[str]:
        """Heading ids as GitHub makes them, and ids written by hand."""
        slugs, written, repeats = set[str](), set[str](), Counter[str]()
        blocks = self._blocks(_MAY_HOLD_ANCHOR.search)
        for index, block in enumerate(blocks):
            if block.type == "heading_open":
                slug = base = _slug(title := self._plain_text(blocks[index + 1]))
                while slug in slugs:
                    repeats[base] += 1
                    slug = f"{base}-{repeats[base]}"
                slugs.add(slug)
                written.update(_CUSTOM_ID.findall(title))
            if block.type in ("html_block", "inline") and "<" in block.content:
                parts = [block] if block.type == "html_block" else self._inline(block)
                for part in (part for part in parts if part.type.startswith("html_")):
                    written.update(value for _, name, value, _ in _attributes(part.content) if name in ("id", "name"))
        return slugs | written

    @cached_property
    def code_lines(self) -> set[int]:
        spans = [block.map for block in self._blocks(bool) if block.type in ("fence", "code_block") and block.map]
        return {self._skipped + line + 1 for first, last in spans for line in range(first, last)}

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def _blocks(self, wanted: Callable[[str], object]) -> list[Token]:
        """Parse with unwanted passages blanked out, which keeps line numbers.
        Text at the margin after a blank line ends every list, quote and table. Only a code fence or raw HTML
        reaches across it, and a definition applies everywhere, so passages that may hold those stay."""
        passages = _PASSAGE_END.split(self._text)
        needed = ["]:" in passage or bool(wanted(passage)) for passage in passages]
        while needed and not needed[-1]:
            needed.pop()
        pairs = zip(passages, needed, strict=False)
        kept = (text if need or _MAY_REACH_ON.search(text) else "\n" * text.count("\n") for text, need in pairs)
        return _parser().parse("\n\n".join(kept), self._env) if needed else []

    def _plain_text(self, block: Token) -> str:
        parts = [block] if _MARKUP.isdisjoint(block.content) else self._inline(block)
        return "".join(part.content for part in parts if part.type in ("inline", "text", "text_special", "code_inline"))

    def _inline(self, block: Token) -> list[Token]:
        return _parser().inline.parse(block.content, _parser(), self._env, [])

    def _inline_targets(self, block: Token) -> Iterator[tuple[str, int]]:
        for token in self._inline(block):
            offset = token.meta.get("offset", 0)
            if token.type == "html_inline":
                yield from ((target, offset) for target, _ in _html_targets(token.content))
            elif token.type in ("link_open", "image") and not block.content.startswith("[^", offset):  # a footnote
                yield str(token.attrs.get("href", token.attrs.get("src"))), offset

    def _placed(self, block: Token, targets: Iterable[tuple[str, int]]) -> Iterator[Link]:
        """A block's content has lost its markers and indentation, so find each of its lines again in the source."""
        first = block.map[0] if block.map else 0
        lines, starts = block.content.split("\n"), _line_starts(block.content)
        shifts = [
            max(source.find(line.strip()), 0) - (len(line) - len(line.lstrip()))
            for line, source in zip(lines, [*self._lines[first : first + len(lines)], ""], strict=False)
        ]
        for target, offset in targets:
            row = bisect_right(starts, offset) - 1
            yield Link(target, self._skipped + first + row + 1, shifts[row] + offset - starts[row] + 1)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # or file: links would pass as plain text
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    for name in ("link", "image", "autolink", "html_inline"):
        parser.inline.ruler.at(name, _with_offset(getattr(rules_inline, name)))
    return parser


def _with_offset(parse: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
    """markdown-it keeps no position for inline tokens; note where each began."""

    def parse_and_note(state: StateInline, silent: bool) -> bool:
        offset, count = state.pos, len(state.tokens)
        matched = parse(state, silent)
        for token in state.tokens[count:] if matched else ():
            token.meta.setdefault("offset", offset)
        return matched

    return parse_and_note


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def _slug(title: str) -> str:
    return "".join(c for c in title.lower() if c in " -_" or unicodedata.category(c)[0] in "LMN").replace(" ", "-")


def _html_targets(html: str) -> Iterator[tuple[str, int]]:
    linking = (attribute for attribute in _attributes(html) if attribute[1] in ("href", "src"))
    return ((value, offset) for tag, _, value, offset in linking if _TAG.match(f"<{tag} "))


def _attributes(html: str) -> list[tuple[str, str, str, int]]:
    """Tag, name, value and the tag's offset, for each attribute outside comments."""
    starts, found = _line_starts(html), list[tuple[str, str, str, int]]()

    class Collector(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            line, column = self.getpos()
            found.extend((tag, name, value, starts[line - 1] + column) for name, value in attrs if value)

    Collector().feed(html.replace("<![", "<!-"))  # older parsers raise on a marked section that they do not know
    return found
