"""How much of the model's context a file may take."""

import re
from collections.abc import Callable, Iterator

from ..findings import Place, Problem, rule
from ..header import load_header
from ..subjects import Page

_LIMIT = re.compile(r"^limit[ \t]*:.*", re.MULTILINE)
_MOVE = "Move detail into another file and say when to open it."


@rule("warning", Page, spec=True)
def budget_lines(page: Page) -> Iterator[Problem]:
    """SKILL.md, a reference or PROMPT.md has more lines than its budget. The specification advises 500 for SKILL.md."""
    return _over(page, "lines", "lines", lambda text: text.count("\n") + (not text.endswith("\n")))


@rule("warning", Page)
def budget_chars(page: Page) -> Iterator[Problem]:
    """A page has too many code points, with CRLF as one. Hermes's `skill_manage` stops at 100,000."""
    return _over(page, "chars", "characters", _characters)


@rule("warning", Page, spec=True)
def budget_tokens(page: Page) -> Iterator[Problem]:
    """A page has too many tokens, estimated at four bytes of UTF-8 each. The specification advises 5,000."""
    return _over(page, "tokens", "estimated tokens", lambda text: (len(text.encode()) - text.count("\r\n") + 3) // 4)


def _characters(text: str) -> int:
    return len(text) - text.count("\r\n")


def _over(page: Page, unit: str, noun: str, measure: Callable[[str], int]) -> Iterator[Problem]:
    limit = page.folder.config.budget(page.kind, unit)
    # No measure exceeds the number of characters, so most files need no counting.
    if 0 < limit < len(page.text) and (actual := measure(page.text)) > limit:
        place = Place(page.path, limit + 1 if unit == "lines" else 1)
        yield Problem(place, f"the file has {actual:,} {noun}; the budget is {limit:,}", _MOVE, actual, limit)


@rule("error", Page)
def template_limit(page: Page) -> Iterator[Problem]:
    """A template's body, less the blank space around it, has more code points than its frontmatter's `limit: N`."""
    # Only this line is loaded: the rest may hold placeholders that are not YAML yet.
    if page.kind != "template" or not (declared := _LIMIT.search(page.text, 0, page.body_start)):
        return
    limit = fields.get("limit") if isinstance(fields := load_header(declared[0]).fields, dict) else None
    place = page.at(declared.start())
    if type(limit) is not int or limit < 1:
        yield Problem(place, "limit is not a positive whole number", "Write it like `limit: 400`.", str(limit)[:20])
    elif (actual := _characters(page.text[page.body_start :].strip())) > limit:
        message = f"the body has {actual:,} characters; its limit is {limit:,}"
        yield Problem(place, message, "Shorten the body or raise the limit.", actual, limit)


@rule("note", Page)
def template_undeclared(page: Page) -> Iterator[Problem]:
    """A Markdown file under `templates/` declares no limit."""
    if page.kind == "template" and page.loaded and not _LIMIT.search(page.text, 0, page.body_start):
        yield Problem(page.at(), "the template declares no limit", "Add `limit: N` to its frontmatter.", "missing")
