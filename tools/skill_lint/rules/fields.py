"""What the frontmatter says."""

import os.path
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from ..findings import Problem, rule
from ..header import Ambiguous
from ..schema import CONDITIONS, FRONTMATTER, HERMES_FIELDS, LABELS, REQUIRED, TYPE_NAMES, violations
from ..subjects import Skill

_QUOTE = "Write it as text, in quotes."
_COMMENT = re.compile(r"([ \t]+|\s*\n[ \t]+(?=#\S))#(?! *skill-lint:)( ?)[^\r\n]*")
_HERMES = ("metadata", "hermes")
_PATHS = [*((name,) for name in HERMES_FIELDS if name not in LABELS), *((*_HERMES, name) for name in CONDITIONS)]
_EFFECTIVE = {re.sub("[-_]", "", path[-1]): path for path in _PATHS}


@rule("error", Skill, "skills-cli spec", spec=True)
def field_invalid(skill: Skill) -> Iterator[Problem]:
    """`name` (up to 64 lower-case letters, digits and single hyphens) and `description` (up to 1,024 characters) are
    required text; `compatibility` has up to 500. Only the spec profile refuses empty fields and nested `metadata`."""
    if not skill.header or skill.header.fault:
        return
    fields, lenient = skill.header.fields, skill.config.profile != "spec"
    if lenient and skill.fields:
        fields = {key: value for key, value in skill.fields.items() if value not in (None, "") or key in REQUIRED}
        for key in (key for key in REQUIRED if isinstance(fields.get(key), Ambiguous)):
            yield Problem(skill.field_place(key), f"Hermes does not read this {key} as text", _QUOTE, agents="hermes")
    for error in violations(fields, FRONTMATTER[skill.config.profile]):
        yield from _explain(skill, error)


def _explain(skill: Skill, error: Any) -> Iterator[Problem]:
    place = skill.field_place(*error.absolute_path)
    field = ".".join(map(str, error.absolute_path)) or "the frontmatter"
    value, wanted = error.instance, error.validator_value
    agents = None if field == "description" or not error.absolute_path else "spec"
    if error.validator == "required":
        for name in (name for name in wanted if name not in value):
            yield Problem(place, f"{name} is missing", f"Add a line that begins `{name}: `.", "missing", "required")
    elif error.validator == "maxLength":
        message = f"{field} has {len(value):,} characters; the limit is {wanted:,}"
        agents = "hermes spec" if field == "name" else agents or "copilot claude-upload spec"
        yield Problem(place, message, "Shorten it.", len(value), wanted, agents=agents)
    elif error.validator == "type":
        actual = TYPE_NAMES.get(type(value), type(value).__name__)
        kinds = wanted if isinstance(wanted, str) else " or ".join(kind for kind in wanted if kind != "null")
        message, remedy = f"{field} has the type {actual}, not {kinds}", f"Make it {kinds}."
        if field == "name" or (field == "description" and isinstance(value, int | float)):
            agents = "hermes skills-cli spec"
        elif field == "metadata.hermes" and kinds == "object" and value:
            agents = "hermes spec"
        yield Problem(place, message, _QUOTE if kinds == "string" else remedy, actual, kinds, agents=agents)
    elif (field, error.validator) == ("name", "pattern"):
        message = f"the skills CLI drops letters of {value[:80]!r} from the folder's name"
        yield Problem(place, message, "Write it in a-z and 0-9.", value[:80], None, None, "warning", "skills-cli")
    else:
        title, message = error.schema["title"], f"{field} is {value[:80]!r}"
        yield Problem(place, message, f"Write {title}.", value[:80], title, agents=agents if value else None)


@rule("error", Skill, "spec", spec=True, fixable=True)
def field_name_folder(skill: Skill) -> Iterator[Problem]:
    """`name` must equal its folder's, unless that is a repository's root. `Tidy Notes` in `tidy-notes` is fixed."""
    name, folder = skill.field("name"), normalize("NFKC", os.path.basename(skill.root))
    if isinstance(name, str) and normalize("NFKC", name) != folder and not os.path.exists(skill.path(".git")):
        fix = skill.rewrite(skill.values.get(("name",)), folder) if _letters(name) == folder.replace("-", "") else None
        message = f"name is {name[:80]!r} but the folder is {folder!r}"
        yield Problem(skill.field_place("name"), message, "Rename one of them.", name[:80], folder, fix)


@rule("note", Skill, spec=True)
def field_unknown(skill: Skill) -> Iterator[Problem]:
    """No known agent defines the field. If you target `spec`, any field outside the specification is an error."""
    severity, agents = ("error", "spec") if skill.config.wants_spec else (None, None)
    for name in map(str, skill.fields.keys() - FRONTMATTER[agents or "hermes"]["properties"]):
        message, remedy = f"unknown field {name[:80]!r}", "Check its spelling, or move it under metadata."
        yield Problem(skill.field_place(name), message, remedy, name[:80], severity=severity, agents=agents)


@rule("warning", Skill, fixable=True)
def field_misspelt(skill: Skill) -> Iterator[Problem]:
    """A near miss of a field that agents act on, or one at the wrong level. Wrong case, `-` or `_` is fixed."""
    for path, key, _ in skill.header.entries if skill.header else ():
        odd = path[:-1] in ((), _HERMES) and path not in _PATHS and path[-1] not in (*LABELS, "mode")
        for near in _near_misses(path[-1]) if odd else ():
            right, typed = _EFFECTIVE[near], ".".join(path)
            if right not in skill.values and (len(path) <= len(right) or near == "platforms"):
                fix = skill.rewrite(key, right[-1]) if (near, len(right)) == (_letters(path[-1]), len(path)) else None
                name = ".".join(right)
                yield Problem(skill.field_place(*path), f"{typed} has no effect", f"Write {name}.", typed, name, fix)


@lru_cache
def _near_misses(key: str) -> list[str]:
    return get_close_matches(_letters(key), _EFFECTIVE, 1, 0.8)


def _letters(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())


@rule("warning", Skill, spec=True, fixable=True)
def field_cut(skill: Skill) -> Iterator[Problem]:
    """YAML drops unquoted text from ` #` on. `# word` after a full stop or two spaces passes as a real comment."""
    for field in ("description", "when_to_use", "compatibility", "argument-hint") if "#" in skill.main.yaml else ():
        node = skill.values.get((field,))
        bare = node and node.value and getattr(node, "style", "collection") in (None, "")
        rest = _COMMENT.match(skill.main.yaml, node.end_mark.index) if node and bare else None
        if node and rest and not (rest[2] and (len(rest[1]) > 1 or node.value.endswith("."))):
            fix, lost = None if rest[2] else skill.rewrite(node, None, len(rest[0].rstrip())), rest[0].strip()[:40]
            yield Problem(skill.field_place(field), f"YAML cuts the {field} at {lost!r}", _QUOTE, lost, fix=fix)


@rule("error", Skill, "copilot", fixable=True)
def field_hint(skill: Skill) -> Iterator[Problem]:
    """`argument-hint` must be text. Bare brackets make a list, and Copilot CLI drops the skill."""
    if not isinstance(hint := skill.fields.get("argument-hint"), str | None):
        fix, actual = skill.rewrite(skill.values.get(("argument-hint",)), None), TYPE_NAMES.get(type(hint), "other")
        message = f"Copilot CLI drops a skill whose argument-hint has the type {actual}"
        yield Problem(skill.field_place("argument-hint"), message, _QUOTE, actual, "string", fix)


@rule("error", Skill, "claude-upload")
def claude_tag(skill: Skill) -> Iterator[Problem]:
    """Claude's upload refuses a description that holds an XML tag."""
    if isinstance(text := skill.field("description"), str) and (tag := re.search(r"</?[^\W\d][^<>]*>", text)):
        message = f"Claude's upload refuses the tag {tag[0][:40]} in a description"
        yield Problem(skill.field_place("description"), message, "Leave out the angle brackets.", tag[0][:40])
