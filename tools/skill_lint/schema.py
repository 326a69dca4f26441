"""The JSON Schemas for frontmatter, and their validation."""

import re
import unicodedata
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError

Schema = dict[str, Any]

REQUIRED = ("name", "description")
TEXT: Schema = {"type": "string"}
WORDS: Schema = {"type": ["string", "array", "null"]}
SPEC_FIELDS: Schema = {
    "name": TEXT | {"maxLength": 64, "format": "name", "title": "lower-case words, joined by single hyphens"},
    "description": TEXT | {"maxLength": 1024, "pattern": r"\S", "title": "text that says when to use the skill"},
    "license": TEXT,
    "compatibility": TEXT | {"maxLength": 500, "pattern": r"\S", "title": "text that says what the skill needs"},
    "metadata": {"type": "object", "additionalProperties": TEXT},
    "allowed-tools": TEXT,
}
CONDITIONS = ("requires_tools", "requires_toolsets", "fallback_for_tools", "fallback_for_toolsets")
# Fields that change what Hermes, Claude Code, Copilot or OpenClaw does, and fields that only describe a skill.
_ACTIVE = """environments prerequisites setup required_environment_variables required_credential_files
    argument-hint arguments disable-model-invocation user-invocable disallowed-tools model effort context agent
    background hooks paths shell command-dispatch command-tool command-arg-mode"""
LABELS = ("version", "author", "title", "tags", "category", "related_skills", "dependencies", "homepage", "triggers")
HERMES_FIELDS: Schema = {
    **SPEC_FIELDS,
    "name": SPEC_FIELDS["name"] | {"pattern": "^[ -~]*$"},
    "metadata": {"type": "object", "properties": {"hermes": {"type": ["object", "null"]}}},
    **dict.fromkeys(("allowed-tools", "platforms"), WORDS),
    "when_to_use": TEXT,
    **{name: {} for name in (*_ACTIVE.split(), *LABELS)},
}
FRONTMATTER: dict[str, Schema] = {
    profile: {"type": "object", "required": list(REQUIRED), "properties": fields}
    for profile, fields in (("hermes", HERMES_FIELDS), ("spec", SPEC_FIELDS))
}
TYPE_NAMES = {str: "string", list: "array", dict: "object", int: "integer", float: "number", bool: "boolean"}
TYPE_NAMES[type(None)] = "null"
_FORMATS = FormatChecker(())


@_FORMATS.checks("name")
def _is_name(value: object) -> bool:
    """As skills-ref reads the specification: the letters may be of any script."""
    name = unicodedata.normalize("NFKC", value) if isinstance(value, str) else "a"
    return name == name.lower() and bool(re.fullmatch(r"[^\W_]+(-[^\W_]+)*", name))


def violations(value: object, schema: Schema) -> list[ValidationError]:
    return list(Draft202012Validator(schema, format_checker=_FORMATS).iter_errors(value))
