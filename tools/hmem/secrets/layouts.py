"""Find the values that stand apart from their label: in a list, a table's column, or a name and value pair."""

import re
from collections.abc import Iterator

from ..text import cues
from .labels import Found, Label, fills, heads_names, holds, labels, words_of
from .values import Shape, is_made_up, shape, trimmed

_LONGEST_LINE = 400
_VALUE = r"(?P<quote>[\"'])?(?P<value>(?(quote)(?:(?!(?P=quote)).){1,300}|[^\s\"'<,}]{1,300}))"
_QUOTED = r"(?P<quote>[\"'])(?P<value>(?:(?!(?P=quote)).){1,300})(?P=quote)"
_VALUE_FIELD = rf"\b\w{{0,12}}(?i:value|default)[\"']?\s{{0,8}}(?:=>|[:=>])\s{{0,8}}{_VALUE}"
_NAME_FIELD = r"(?i:name|key|variable|id|type)[\"']?\s{0,8}(?:=>|[:=> ])\s{0,8}[\"']?[\w./:-]{0,80}$"
# Not past the end of the record, nor into the next one.
_SAME_RECORD = r"(?:(?!\n\s*- |\n\s*\n|/>|(?i:name|key)[\"']?:)[^}]){0,160}?"
# (what stands before the label's name, what follows it)
_PAIRS = (
    (r"[(\[{,]\s*[\"':][\w./-]{0,80}$", rf"[\"']?\s*,\s*{_QUOTED}\s*[)\]}},]"),  # put("password", "VALUE")
    (r"", rf"\(\s*{_QUOTED}\s*\)"),  # setPassword("VALUE")
    (r"", rf"\s?:\s?&?[\w\[\]<>]{{2,24}} = {_QUOTED}"),  # password: str = "VALUE"
    (_NAME_FIELD, r"(?:[\"'][^<>\n]{0,60}>|</key>\s*<string>)(?P<value>[^<\n]{1,300})</"),
    (_NAME_FIELD, _SAME_RECORD + _VALUE_FIELD),
)
_VALUE_FIRST = rf"{_VALUE_FIELD}[\"']?[\s,]{{1,40}}[\"']?\w{{0,12}}{_NAME_FIELD}"
_REST_OF_NAME = re.compile(r"[\w.-]{0,30}")
_BULLET = r"[ \t>]*(?:(?:[-*•+]|\d\d?[.)]|\[[ x]\]|☐)[ \t]+)*"
_GAP = re.compile(
    rf"(?:[ \t,;、，|`\"'\[\]]|\n(?:```\w*|[-=]{{3,80}})?{_BULLET}|\b\d\d?[.)] |\band\b|\([a-z ]{{1,20}}\)){{0,60}}"
)
_CODE = re.compile(
    r"\d{3,5}(?: \d{3,5}(?![\w-])){1,39}|(?=[a-z]{0,3}\d)[a-z\d]{4} [a-z\d]{4}(?![\w-])"
    r"|[^\s,;、，|`\"']{4,200}"
)
_NAMED_ITEM = re.compile(
    rf"\s*?\n{_BULLET}(?P<name>[^\n:=：]{{1,40}}?)(?:[:=：→]|->| [-–—] |(?<=\w)(?:  |\t))"
    r"\**[ \t]*(?:\S+ ?/ )?[`\"']?(?P<value>\S+).*"
)
_RULE = re.compile(r"[\s|:+=─│┼├┤-]*")


def laid_out(text: str) -> Iterator[Found]:
    listed_to = 0
    for label in labels(text):
        if label.kind in ("account", "lock", "service"):
            continue
        yield from _paired(text, label)
        line = _line_around(text, label)
        if line and (column := list(_in_column(text, label, *line))):
            yield from column
        elif line and label.start >= listed_to:
            for found in _listed(text, label, *line):
                listed_to = found.end
                yield found


def _line_around(text: str, label: Label) -> tuple[int, int] | None:
    """None for a line too long to head anything."""
    start = text.rfind("\n", max(0, label.start - _LONGEST_LINE), label.start) + 1
    end = text.find("\n", label.end, label.end + _LONGEST_LINE)
    end = min(len(text), label.end + _LONGEST_LINE) if end < 0 else end
    return (start, end) if label.start - start < _LONGEST_LINE else None


def _paired(text: str, label: Label) -> Iterator[Found]:
    rest = text[label.end : label.end + 30]
    rest = rest[: match.end()] if (match := _REST_OF_NAME.match(rest)) else ""
    end, before = label.end + len(rest), text[max(0, label.start - 160) : label.start]
    if (
        label.plural
        or text[end : end + 1] not in "\"'(:<,\n }"
        or not cues.phrases("secret_not_after").isdisjoint(words_of(rest))
    ):
        return
    if label.kind == "key" and before[-1:] in "_.":
        label = label._replace(kind="token")
    matches = [
        (0, re.compile(following).match(text, end))
        for leading, following in _PAIRS
        if text[end : end + 2].strip(" ")[:1] in "\"'(:<,\n" and re.search(leading, before)
    ]
    if "alue" in before:
        matches.append((label.start - len(before), re.search(_VALUE_FIRST, before)))
    for offset, pair in matches:
        in_row = pair and pair.re.pattern == _PAIRS[0][1]
        if pair and fills(pair["value"], label) and not (in_row and _is_field_name(pair["value"])):
            yield Found(offset + pair.start("value"), offset + pair.end("value"), label.start)
            return


def _is_field_name(value: str) -> bool:
    """As in ("user", "password", "hostname"): a row of names, not a name and its value."""
    return shape(value) <= Shape.JOINED and "-" not in value and not re.fullmatch(r"(?:[A-Z][a-z]+){3,}", value)


def _listed(text: str, label: Label, start: int, end: int) -> Iterator[Found]:
    """The items under a heading, or after its colon."""
    heading = text[start:end]
    several = label.plural or re.search("[^s]s$", text[label.start : label.end]) or not text[label.start].isascii()
    if colon := re.match(
        r"(?![A-Za-z_(])[^:：=\n.]{0,60}(?:[:：]|= ?\[| are (?=\S*\d))\**(?: ?[>|][+-]?(?= *\n))?",
        text[label.end : end + 1],
    ):
        after = label.end + colon.end()
    elif (several and label.kind == "password") or (
        re.fullmatch(r"[^=(.,:\"]{1,80}", heading) and heading.count(" ") < 7
    ):
        after = end
    else:
        return
    if label.kind not in ("login", "key") or (several and label.kind == "key"):
        below = not text[after:end].strip()
        yield from _codes(text, label, after, alone=below and len(text[label.end : after].split()) < 3)
    if several and not text[after:end].strip():
        yield from _named_items(text, label, end)


def _codes(text: str, label: Label, at: int, alone: bool) -> list[Found]:
    """Values of one make, to the last. One `alone` must fill its line."""
    found: list[Found] = []
    while (gap := _GAP.match(text, at)) and (code := _CODE.match(text, gap.end())):
        value = trimmed(code[0])
        model = text[found[0].start : found[0].end] if found else ""
        is_alike = _make(value) == _make(model) and shape(value)
        # One of another make belongs to the list if nothing but a code could look so, and no remark follows it.
        is_odd = (
            label.kind in ("password", "token")
            and (is_made_up(value) or re.fullmatch(r"(?=.*\d)\w{3,}(?:[-_ ]\w{2,})+|\d{6,}", value))
            and _opens_list(value, label)
            and not re.match(r"[ \t]+(?!and\b)[a-z]+\b", text[code.end() : code.end() + 20])
        )
        if not ((is_alike or is_odd) if model else _opens_list(value, label)):
            break
        found.append(Found(code.start(), code.start() + len(value), label.start))
        at = code.end()
    if len(found) == 1:
        return (
            found
            if alone
            and _is_code(text[found[0].start : found[0].end])
            and not text[at : at + 80].partition("\n")[0].strip("` ")
            else []
        )
    return found


def _is_code(value: str) -> bool:
    return is_made_up(value) or shape(value) == Shape.DIGITS


def _opens_list(value: str, label: Label) -> bool:
    if " " in value:
        return label.kind in ("password", "pin")
    grouped = label.kind == "password" and re.fullmatch(r"(?i)([a-z]{4,6})(?:-[a-z]{4,6})+", value)
    return (
        bool(grouped or shape(value) >= Shape.DIGITS)
        and fills(value, label)
        and not re.search("[:=(]", value.rstrip("="))
    )


def _make(value: str) -> str:
    """What the codes of one list have in common: their length, and where the separators stand."""
    return re.sub(r"[A-Za-z0-9+/]", "x", value.partition(" ")[0])


def _named_items(text: str, label: Label, at: int) -> list[Found]:
    """'router: VALUE' under 'Passwords'. Beside one that plainly is a secret, plainer values count too."""
    found, is_list = [], False
    while item := _NAMED_ITEM.match(text, at):
        at, value = item.end(), trimmed(item["value"])
        paired = "/ " in text[item.end("name") : item.start("value")]
        name = re.sub(r"(?i)wi-?fi", "", item["name"])
        described = any(holds(name, f"secret_{kind}") for kind in ("identifiers", "not_after", "account"))
        is_value = paired or (not described and fills(value, label))
        is_alone = not text[item.end("value") : item.end()].strip()
        if is_value and (is_made_up(value) or (is_alone and shape(value) >= Shape.JOINED)):
            found.append(Found(item.start("value"), item.start("value") + len(value), item.start("name")))
            is_list = is_list or is_made_up(value)
    return found if is_list and not label.qualified else []


def _in_column(text: str, label: Label, start: int, end: int) -> Iterator[Found]:
    """The cells under a heading, to the table's end."""
    header = text[start:end]
    separator = next((mark for mark in ("|", "│", "\t", ";", ",", "  ") if mark in header.strip()), "")
    if not separator or len(header) >= _LONGEST_LINE or label.kind == "key" or heads_names(text, label):
        return
    cells = _cells(text, start, end, separator)
    column = next((at for at, (left, right) in enumerate(cells) if left <= label.start < right), None)
    title = r"[^=:\\]{0,40}" if f" {separator} " in header else r"[^=:\[{()'\\]{0,40}"
    titles = all(re.fullmatch(title, text[left:right]) for left, right in cells)
    titles = titles and sum(left < right for left, right in cells) > 1
    if column is not None and re.match(r" [a-z]+ed\b", text[label.end : cells[column][1]]):
        return  # 'Password changed'
    if column is None or not titles or _is_row(text, start, len(cells), separator):
        return
    label = label._replace(kind="password") if label.kind == "login" else label
    in_prose = f"{separator} " in header and separator in ",;"
    for row in _rows(text, end, len(cells), separator):
        left, right = row[column]
        value = text[left:right]
        counted = value.isdecimal() and header[label.start - start : label.end - start].lower() in (
            "pass",
            "token",
            "tokens",
        )
        if fills(value, label) and not counted and not (in_prose and (value.isdecimal() or not _is_code(value))):
            yield Found(left, right, row[0][0] if column else label.start)


def _is_row(text: str, start: int, count: int, separator: str) -> bool:
    """Whether the line before belongs to the same table, so that this one is not its header."""
    above = [
        line
        for line in text[max(0, start - _LONGEST_LINE) : start].split("\n")[-3:-1]
        if not line or not _RULE.fullmatch(line)
    ]
    return bool(above) and len(_cells(above[-1], 0, len(above[-1]), separator)) == count


def _rows(text: str, at: int, count: int, separator: str) -> Iterator[list[tuple[int, int]]]:
    while at < len(text):
        start, at = at + 1, end if (end := text.find("\n", at + 1)) >= 0 else len(text)
        if not text[start:at].strip():
            return
        if not _RULE.fullmatch(text, start, at):
            if len(cells := _cells(text, start, at, separator)) != count:
                return
            yield cells


def _cells(text: str, start: int, end: int, separator: str) -> list[tuple[int, int]]:
    """Where the content of each cell stands, without its padding and quotes."""
    if separator == "  ":
        cells = [cell.span() for cell in re.compile(r"\S+(?: \S+)*").finditer(text, start, end)]
    else:
        mark = re.escape(separator)
        pattern = re.compile(rf'(?:{mark}|(?<![^\n]))( *"[^"\n]*" *(?={mark}|$)|[^{mark}]*)')
        cells = [cell.span(1) for cell in pattern.finditer(text, start, end)]
        cells = cells[1:] if cells and separator in "|│" and not text[slice(*cells[0])].strip() else cells
    bare = (
        (left, text[left:right], text[left:right].strip(' `"').removeprefix("**").removesuffix("**"))
        for left, right in cells
    )
    return [(left + cell.index(content), left + cell.index(content) + len(content)) for left, cell, content in bare]
