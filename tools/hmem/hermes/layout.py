"""Damage to a memory file's encoding and separators, and the entries that its writer meant."""

import re
from dataclasses import dataclass

from ..base.decoding import BOM
from .memory_files import SEPARATOR, MemoryFile

# The sign alone on a line, or glued to a full stop. Elsewhere it is text, as in "see § 12".
BOUNDARY = re.compile(r"^[^\S\n]*(?:§[^\S\n]*)+$|(?<=[.!?。！？])§+[^\S\n]*$", re.MULTILINE)
HEADING = re.compile(r"(#{1,6})\s+(.+?)[\s#]*$")
BULLET = re.compile(r"[-*+]\s+")
FIELD = re.compile(r"\*\*[^*]+(?::\*\*|\*\*:)")
RULE = re.compile(r"-{3,}|\*{3,}")
PROCEDURE_HEADING = re.compile(r"(?i)how to|steps|procedure|runbook|checklist|流程|步骤")


@dataclass(frozen=True)
class IntendedEntry:
    text: str
    line: int


@dataclass(frozen=True)
class Fault:
    kind: str
    """`encoding` or `separator`."""
    severity: str
    line: int
    message: str


def intended_entries(text: str) -> list[IntendedEntry]:
    """The entries with separators repaired and a Markdown document split up. Exact repeats are dropped."""
    text = text.replace(BOM, "")
    if _is_document(text):
        # Without its bullet, a sign may now stand alone.
        pieces = ((part.strip(), entry.line) for entry in _split_document(text) for part in BOUNDARY.split(entry.text))
        found = [IntendedEntry(part, line) for part, line in pieces if part]
    else:
        found, start, line = [], 0, 1
        for begin, end in [*(match.span() for match in BOUNDARY.finditer(text)), (len(text), len(text))]:
            part = text[start:begin]
            if part.strip():
                found.append(IntendedEntry(part.strip(), line + part[: -len(part.lstrip())].count("\n")))
            line += part.count("\n")
            start = end
    first: dict[str, IntendedEntry] = {}
    for entry in found:
        first.setdefault(entry.text, entry)
    # One entry on its own has no separators, and so may read as a document.
    if len(first) == 1 and found[0].text != text.strip() and _is_document(found[0].text):
        return [IntendedEntry(entry.text, found[0].line + entry.line - 1) for entry in intended_entries(found[0].text)]
    return list(first.values())


def faults(file: MemoryFile) -> list[Fault]:
    return _encoding_faults(file) + _separator_faults(file)


def _encoding_faults(file: MemoryFile) -> list[Fault]:
    name, decoded = file.path.name, file.decoded
    if decoded.encoding != "utf-8":
        message = f"{name} is saved as {decoded.encoding}, so Hermes leaves memory out of the prompt."
        return [Fault("encoding", "error", 1, message)]
    if BOM in decoded.raw:
        line = decoded.raw.count("\n", 0, decoded.raw.index(BOM)) + 1
        return [Fault("encoding", "error", line, f"{name} holds a byte order mark, so Hermes blocks that entry.")]
    return []


def _separator_faults(file: MemoryFile) -> list[Fault]:
    name, text = file.path.name, file.text.replace(BOM, "")
    if _is_document(text):
        message = f"{name} has no separators. Hermes reads it as one entry, so one replace overwrites all of it."
        return [Fault("separator", "warning", 1, message)]
    found, line, counted = [], 1, 0
    for match in BOUNDARY.finditer(text):
        start, end = match.span()
        line, counted = line + text.count("\n", counted, start), start
        if start == 0 or text[start - 1 : end + 1] != SEPARATOR or text[end + 1 : end + 3] in ("§\n", "§"):
            found.append(Fault("separator", "warning", line, "Hermes does not read this § as one separator."))
        elif not (text[max(start - 2, 0) : start - 1].strip() and text[end + 1 : end + 2].strip()):
            message = "Blank space beside this § makes Hermes refuse every replace and remove."
            found.append(Fault("separator", "warning", line, message))
    return found


def _is_document(text: str) -> bool:
    if BOUNDARY.search(text):
        return False
    lines = text.strip().split("\n")
    titled = lines[0].rstrip().endswith((":", "："))
    structured = any(HEADING.match(line) for line in lines) or not titled
    return structured and len(_split_document(text)) > 1


def _split_document(text: str) -> list[IntendedEntry]:
    """A bullet, a bold field or a paragraph each becomes an entry, led by the headings that it stands under."""
    blocks = [(line, block) for line, block in _blocks(text) if not RULE.fullmatch(block)]
    titled = len([block for _, block in blocks if block.startswith("# ")]) == 1
    entries: list[IntendedEntry] = []
    above: list[tuple[int, str]] = []
    waiting: list[tuple[int, str]] = []
    for line, block in blocks:
        if title := HEADING.fullmatch(block):
            waiting.append((len(title[1]), title[2].rstrip(":：")))
            # A document's title is said once; a section's heading leads each of its entries.
            section = [] if titled and title[1] == "#" else waiting[-1:]
            above = [*(outer for outer in above if outer[0] < len(title[1])), *section]
            continue
        lead = " > ".join(words for _, words in [*(outer for outer in above if outer not in waiting), *waiting])
        waiting = []
        single = len(BULLET.findall(block)) <= 1 or "\n" not in block
        body = BULLET.sub("", block, count=1) if single and BULLET.match(block) else block
        gap = "\n" if re.match(r"\d+[.)]\s|[-*+]\s|```|\|", body) else " "
        entries.append(IntendedEntry(f"{lead}:{gap}{body}" if lead else body, line))
    if waiting:
        entries.append(IntendedEntry(" > ".join(words for _, words in waiting), text.rstrip().count("\n") + 1))
    return entries


def _blocks(text: str) -> list[tuple[int, str]]:
    blocks: list[tuple[int, list[str]]] = []
    fenced = gap = steps = False
    for number, line in enumerate(text.split("\n"), 1):
        if not fenced and not line.strip():
            gap = True
            continue
        previous = blocks[-1][1] if blocks else []
        if not fenced and HEADING.match(line):
            steps = bool(PROCEDURE_HEADING.search(line))
        if previous and (fenced or _continues(previous, line, gap=gap, steps=steps)):
            previous += ["", line] if gap else [line]
        else:
            blocks.append((number, [line]))
        if line.lstrip().startswith("```") and line.count("```") == 1:
            fenced = not fenced
        gap = False
    return [(number, "\n".join(lines).strip()) for number, lines in blocks]


def _continues(block: list[str], line: str, *, gap: bool, steps: bool) -> bool:
    if HEADING.match(line) or HEADING.match(block[0]) or RULE.fullmatch(block[0]):
        return False
    introduced = block[0].rstrip().endswith((":", "：")) and not BULLET.match(block[0])
    if BULLET.match(line):
        return introduced or steps
    if re.match(r"\d+[.)]\s", line):
        return introduced or not gap or any(re.match(r"\d+[.)]\s", earlier) for earlier in block)
    return line.startswith((" ", "\t", "```")) or not (gap or FIELD.match(line))
