"""The fences and the YAML between them, read as strictly as the strictest consumer does."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import yaml
from frontmatter.default_handlers import SafeLoader

from ..findings import Problem, rule
from ..header import Header, load_header, quoted
from ..schema import REQUIRED
from ..subjects import Page, Skill

_STRICT = "skills-cli spec"  # Hermes loads such a skill, but may lose its fields
_REFUSED = {"FlowSequenceStartToken": "[", "FlowMappingStartToken": "{", "AnchorToken": "&", "TagToken": "!"}
_TEXT_FIELDS = "description|compatibility|license|when_to_use|argument-hint"
_PLAIN_FIELD = re.compile(rf"""^(?:{_TEXT_FIELDS}): +([^\s"'|>].*?)[ \t]*\r?$(?!\n[ \t])""", re.MULTILINE)


@rule("error", Skill, _STRICT, spec=True, fixable=True)
def fence_opening(skill: Skill) -> Iterator[Problem]:
    """The first line must be exactly `---`. Blank lines above it and spaces after it are fixed."""
    if not (page := skill.main).frontmatter:
        if page.loaded:
            remedy = "Begin with a line of ---, then name and description, then another line of ---."
            yield Problem(page.at(), "the file does not begin with frontmatter", remedy, "none", "---")
        return
    fence = page.frontmatter.opening
    if start := fence.start():
        line, fix = page.at(start).line, None if page.text[:start].strip() else page.edit(0, start, "")
        yield Problem(page.at(), f"the frontmatter opens on line {line}", "Move it to line 1.", line, 1, fix)
    if (written := fence[0].removesuffix("\n").removesuffix("\r")) != "---":
        fix = None if fence[1].strip() else page.edit(start, fence.end(1), "---")
        message = "the opening fence is more than three dashes"
        yield Problem(page.at(start + 3), message, "Leave only --- on the line.", written[:20], "---", fix)
    if fence[2] == "\r":
        yield Problem(page.at(), "lines end with a bare carriage return", "Save with LF or CRLF.", "CR", "LF or CRLF")


@rule("error", Skill, _STRICT, spec=True, fixable=True)
def fence_closing(skill: Skill) -> Iterator[Problem]:
    """A line of exactly `---` must close the frontmatter, or Hermes loses every field. Spaces after it are a note."""
    if not (page := skill.main).frontmatter:
        return
    if not (fence := page.frontmatter.closing):
        yield Problem(page.at(), "the frontmatter is never closed", "Add a line of --- after it.", "none", "---")
    elif (written := fence[0].rstrip("\r\n")) != "---":
        fix = None if fence[1].strip() else page.edit(fence.start(), fence.end(1), "---")
        severity = "note" if written.rstrip(" \t") == "---" else "warning"
        message, remedy = "the closing fence is more than three dashes", "Leave only --- on the line."
        yield Problem(page.at(fence.start() + 3), message, remedy, written[:20], "---", fix, severity, "hermes")
    elif not fence[2]:
        fix = page.edit(fence.end(), fence.end(), page.frontmatter.opening[2])
        yield Problem(
            page.at(fence.end()), "no line end follows ---", "Add one.", "none", "LF", fix, "warning", "hermes"
        )


@rule("error", Skill, _STRICT, spec=True, fixable=True)
def yaml_syntax(skill: Skill) -> Iterator[Problem]:
    """Invalid YAML: mostly a tab, or `: ` or a leading `[` in an unquoted value. One line is fixed by quoting."""
    page, header = skill.main, skill.header or Header()
    if (fault := header.fault) and fault.kind == "syntax":
        remedy = "Quote a value that holds ': ' or begins with punctuation, and indent with spaces."
        place = page.in_yaml(fault.line, fault.column)
        yield Problem(place, f"invalid YAML: {fault.message}", remedy, fault.message, fix=_quote(page, place.line))
    # libyaml lets a quoted or bracketed value run on at the margin; YAML, and the skills CLI, do not.
    lines = page.yaml.splitlines(keepends=True)
    for _, _, value in header.entries:
        first, last = value.start_mark.line, value.end_mark.line
        if last > first and (getattr(value, "style", "") in ("'", '"') or getattr(value, "flow_style", False)):
            for row, (above, line) in enumerate(pairwise(lines[first : last + 1]), first + 1):
                if above.endswith("\n") and line[0] not in " \r\n]}#":
                    yield Problem(page.in_yaml(row), "invalid YAML: a value runs on unindented", "Indent it.", 0, 1)


@rule("error", Skill, "spec", spec=True, fixable=True)
def yaml_subset(skill: Skill) -> Iterator[Problem]:
    """skills-ref refuses a bare `{{placeholder}}`, and Hermes then loses lists and nested fields. If you target `spec`,
    also brackets, braces, anchors, tags, and a `---` that cuts a value short."""
    page, header = skill.main, skill.header or Header()
    for node in header.placeholders:
        place, fix = page.in_yaml(node.start_mark.line, node.start_mark.column), skill.rewrite(node, None)
        agents = "hermes spec" if getattr(skill.values.get(("platforms",)), "flow_style", False) else None
        yield Problem(place, "a bare placeholder is not text", "Put it in quotes.", fix=fix, agents=agents)
    if not (skill.config.wants_spec and skill.fields) or header.placeholders:
        return
    for token in yaml.scan(page.yaml, SafeLoader):
        if sign := _REFUSED.get(type(token).__name__):
            place = page.in_yaml(token.start_mark.line, token.start_mark.column)
            yield Problem(place, f"skills-ref refuses YAML's {sign}", "Write plain lines, or quote it.", sign)
    above, dashes, _ = page.yaml.partition("---")
    if dashes and not (isinstance(seen := load_header(above).fields, dict) and all(map(seen.get, REQUIRED))):
        yield Problem(page.in_yaml(above.count("\n")), "skills-ref ends the frontmatter at this ---", "Reword it.")


def _quote(page: Page, line: int) -> Callable[[], None] | None:
    field = _PLAIN_FIELD.match(page.text, page.line_starts[min(line, len(page.line_starts)) - 1], page.body_start)
    return page.edit(*field.span(1), quoted(field[1])) if field and load_header(field[0]).fault else None


@rule("error", Skill, spec=True)
def yaml_bounds(skill: Skill) -> Iterator[Problem]:
    """YAML nested over 32 deep, or expanding through aliases past 1 MiB, is not loaded."""
    if skill.header and (fault := skill.header.fault) and fault.kind == "bounds":
        place = skill.main.in_yaml(fault.line)
        yield Problem(place, f"the YAML {fault.message}", "Write plain fields.", fault.actual, fault.limit)


@rule("error", Skill, _STRICT, spec=True)
def yaml_duplicate(skill: Skill) -> Iterator[Problem]:
    """A key appears twice in one mapping. The skills CLI drops the skill; Hermes keeps the last value."""
    seen = set()
    for path, key, _ in skill.header.entries if skill.header else ():
        if path in seen:
            place = skill.main.in_yaml(key.start_mark.line, key.start_mark.column)
            yield Problem(place, f"the key {'.'.join(path)} appears twice", "Keep one of them.", 2, 1)
        seen.add(path)
