"""The four ways to change a note's body."""

from ..base.errors import BadInput, Refused
from . import markup

OPERATIONS = ("append", "prepend", "find_replace", "replace_section")


def apply(body: str, operation: str, content: str, find: str | None, section: str | None) -> str:
    if operation == "find_replace":
        return _find_replace(body, find, content)
    if operation == "replace_section":
        return _replace_section(body, section, content)
    if not content.strip():
        raise BadInput(f"There is no text to {operation}.")
    parts = (body, content) if operation == "append" else (content, body)
    return "\n".join(part.strip("\n") for part in parts if part.strip())


def _find_replace(body: str, find: str | None, content: str) -> str:
    if not find:
        raise BadInput("find_replace needs the text to find.")
    if (count := body.count(find)) != 1:
        raise Refused(f"{find!r} is in the note {count} times. Give text that is there exactly once.")
    return body.replace(find, content)


def _replace_section(body: str, section: str | None, content: str) -> str:
    """Subsections stay: only the text up to the next heading is replaced. A missing section is added."""
    if not section or not (name := section.strip().lstrip("#").strip()):
        raise BadInput("replace_section needs the section's heading.")
    lines, headings = body.split("\n"), markup.headings(body)
    matches = [at for at, heading in enumerate(headings) if heading.text.casefold() == name.casefold()]
    if len(matches) > 1:
        raise Refused(f"The note has {len(matches)} sections called {name!r}. Use find_replace.")
    first, _, rest = content.strip("\n").partition("\n")
    if first.startswith("#") and first.lstrip("#").strip().casefold() == name.casefold():
        content = rest
    content = content.strip("\n")
    if not matches:
        heading = section.strip() if section.lstrip().startswith("#") else f"## {name}"
        return f"{body.rstrip()}\n\n{heading}\n{content}".lstrip("\n")
    following = headings[matches[0] + 1 :]
    after = ["", *lines[following[0].start :]] if following else []
    return "\n".join([*lines[: headings[matches[0]].end], content, *after])
