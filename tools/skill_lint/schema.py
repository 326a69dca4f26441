"""The JSON Schemas for frontmatter, and validation that loads jsonschema only when something may be wrong."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jsonschema import ValidationError

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
WORDS: Schema = {"type": ["string", "array"]}
SPEC_FIELDS: Schema = {
    "name": TEXT
    | {
        "maxLength": 64,
        "pattern": "^[a-z0-9]+(-[a-z0-9]+)*$",
        "title": "lower-case letters and digits, joined by single hyphens",
    },
    "description": TEXT | {"maxLength": 1024, "pattern": r"\S", "title": "text that says when to use the skill"},
    "license": TEXT,
    "compatibility": TEXT | {"maxLength": 500, "pattern": r"\S", "title": "text that says what the skill needs"},
    "metadata": {"type": "object", "additionalProperties": TEXT},
    "allowed-tools": TEXT,
}
HERMES_LISTS = (
    "tags",
    "related_skills",
    "requires_tools",
    "requires_toolsets",
    "fallback_for_tools",
    "fallback_for_toolsets",
)
HERMES_FIELDS: Schema = {
    **SPEC_FIELDS,
    "metadata": {
        "type": "object",
        "properties": {"hermes": {"type": "object", "properties": dict.fromkeys(HERMES_LISTS, WORDS)}},
    },
    "allowed-tools": WORDS,
    "version": {"type": ["string", "number"]},
    "platforms": WORDS | {"items": TEXT},
    **{name: {} for name in ("author", "title", "tags", "category", "related_skills", "dependencies", "environments")},
    **{name: {} for name in ("prerequisites", "setup", "required_environment_variables", "required_credential_files")},
}
FRONTMATTER: dict[str, Schema] = {
    profile: {"type": "object", "required": ["name", "description"], "properties": fields}
    for profile, fields in (("hermes", HERMES_FIELDS), ("spec", SPEC_FIELDS))
}

TYPE_NAMES = {
    str: "string",
    list: "array",
    dict: "object",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
# Each answers "surely yes" or "ask jsonschema", given the value, the keyword's argument and the whole schema.
_SHORTCUTS: dict[str, Callable[[Any, Any, Schema], bool]] = {
    "title": lambda *_: True,
    "type": lambda value, kinds, _: TYPE_NAMES.get(type(value)) in (kinds if isinstance(kinds, list) else [kinds]),
    "enum": lambda value, choices, _: isinstance(value, str) and value in choices,
    "minimum": lambda value, least, _: isinstance(value, int) and value >= least,
    "maxLength": lambda value, most, _: isinstance(value, str) and len(value) <= most,
    "pattern": lambda value, pattern, _: isinstance(value, str) and bool(re.search(pattern, value)),
    "required": lambda value, names, _: isinstance(value, dict) and all(name in value for name in names),
    "items": lambda value, each, _: not isinstance(value, list) or all(surely_valid(item, each) for item in value),
    "properties": lambda value, known, _: (
        isinstance(value, dict) and all(surely_valid(item, known[key]) for key, item in value.items() if key in known)
    ),
    "additionalProperties": lambda value, other, schema: (
        isinstance(value, dict)
        and all(key in schema.get("properties", ()) or (other and surely_valid(value[key], other)) for key in value)
    ),
}


def surely_valid(value: object, schema: Schema) -> bool:
    return all(word in _SHORTCUTS and _SHORTCUTS[word](value, argument, schema) for word, argument in schema.items())


def violations(value: object, schema: Schema) -> list["ValidationError"]:
    """Importing jsonschema takes longer than checking a hundred skills, so a plainly valid value never does."""
    if surely_valid(value, schema):
        return []
    from jsonschema import Draft202012Validator

    return list(Draft202012Validator(schema).iter_errors(value))
