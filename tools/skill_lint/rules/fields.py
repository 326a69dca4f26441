"""What the frontmatter says."""

import os.path
from collections.abc import Iterator
from typing import Any

from ..findings import Problem, rule
from ..schema import FRONTMATTER, TYPE_NAMES, violations
from ..subjects import Skill


@rule("error", Skill, spec=True)
def field_invalid(skill: Skill) -> Iterator[Problem]:
    """The fields must fit the specification's schema: `name` (at most 64 lower-case letters, digits and single
    hyphens) and `description` (at most 1,024 characters) are required text, and `compatibility` has at most 500.
    Hermes's own fields and nested `metadata` are valid, except in the spec profile."""
    if skill.header and not skill.header.fault:
        for error in violations(skill.header.fields, FRONTMATTER[skill.config.profile]):
            yield from _explain(skill, error)


def _explain(skill: Skill, error: Any) -> Iterator[Problem]:
    place = skill.field_place(*error.absolute_path)
    field = ".".join(map(str, error.absolute_path)) or "the frontmatter"
    value, wanted = error.instance, error.validator_value
    if error.validator == "required":
        for name in (name for name in wanted if name not in value):
            yield Problem(place, f"{name} is missing", f"Add a line that begins `{name}: `.", "missing", "required")
    elif error.validator == "maxLength":
        message = f"{field} has {len(value):,} characters; the limit is {wanted:,}"
        yield Problem(place, message, "Shorten it.", len(value), wanted)
    elif error.validator == "pattern":
        title = error.schema["title"]
        yield Problem(place, f"{field} is {value[:80]!r}", f"Write {title}.", value[:80], title)
    else:
        actual = TYPE_NAMES.get(type(value), type(value).__name__)
        kinds = wanted if isinstance(wanted, str) else " or ".join(wanted)
        remedy = "Write text, in quotes if it looks like anything else." if kinds == "string" else f"Make it {kinds}."
        yield Problem(place, f"{field} has the type {actual}, not {kinds}", remedy, actual, kinds)


@rule("error", Skill, spec=True)
def field_name_folder(skill: Skill) -> Iterator[Problem]:
    """`name` must equal the name of the skill's folder."""
    name, folder = skill.fields.get("name"), os.path.split(skill.root)[1]
    if isinstance(name, str) and name != folder:
        message = f"name is {name[:80]!r} but the folder is {folder!r}"
        yield Problem(skill.field_place("name"), message, "Rename one of them.", name[:80], folder)


@rule("note", Skill, spec=True)
def field_unknown(skill: Skill) -> Iterator[Problem]:
    """A field that neither the specification nor Hermes defines. Other agents have their own, so this is a note;
    in the spec profile any field outside the specification is an error."""
    profile = skill.config.profile
    for name in map(str, skill.fields):
        if name not in FRONTMATTER[profile]["properties"]:
            message, remedy = f"unknown field {name[:80]!r}", "Check its spelling, or move it under metadata."
            severity = "error" if profile == "spec" else None
            yield Problem(skill.field_place(name), message, remedy, name[:80], severity=severity)
