"""Frontmatter taken a key at a time, for when it is not valid YAML as a whole, as a template's `{{title}}` is not."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from ..base import yamlio
from ..base.errors import BadInput

_ENTRY = re.compile(r"^(?=[^\s#-])", re.MULTILINE)
_KEY = re.compile(r"""["']?([^\n:"']+)["']?[ \t]*:[ \t]*(.*)""")
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|<%.*%>")


def entries(header: str) -> list[tuple[str, str]]:
    """Each key with all its lines, which add up to the header. Lines under no key have an empty one."""
    return [(match[1].strip() if (match := _KEY.match(text)) else "", text) for text in _ENTRY.split(header) if text]


def salvage(header: str) -> dict[str, Any]:
    """A value that cannot be read is the rest of its line; a template's placeholder is no value."""
    meta: dict[str, Any] = {}
    for key, text in entries(header):
        if match := _KEY.match(text):
            meta[key] = "" if _PLACEHOLDER.search(match[2]) else match[2].strip(" \t\"'")
            with contextlib.suppress(BadInput):
                meta |= yamlio.load_mapping(text, "", strings=True)
    return meta


def edit(header: str, changes: Mapping[str, object]) -> str:
    """Every other line stays as it is. A key given as None is removed."""
    fresh = {key: "" if value is None else yamlio.dump({key: value}) for key, value in changes.items()}
    kept = [fresh.pop(key, "") if key in changes else text for key, text in entries(header)]
    return "".join([*kept, *fresh.values()])
