"""What a person typed, out of a message to which Hermes has added its own words or an attached file."""

import contextlib
import json
import re
from pathlib import Path

# Hermes writes these in the user's or the assistant's place. They are matched closely: people open with brackets too.
_FROM_HOST = re.compile(
    r"""\[(?:CONTEXT\ COMPACTION | CONTEXT\ SUMMARY\] | Your\ active\ task\ list | ASYNC\ DELEGATION
    | (?:IMPORTANT|SYSTEM):\ (?:Background\ process | MCP\ servers | Watch[ -]pattern | You\ are\ running\ as
        | The\ user\ (?:has\ invoked|launched) | The\ following\ skill | The\ "[^"\n]+"\ skill)
    | System:\ (?:Your\ previous | The\ previous\ response | Continue\ now | You\ edited | You\ are\ a\ Hermes
        | The\ active\ model | The\ user\ has))""",
    re.VERBOSE,
)
# And these before what the user typed.
_NOTE = re.compile(
    r"""(?:\[(?:System\ note:\ (?:The\ (?:user|previous|following) | Your\ previous | A\ new\ message
    | This\ is\ the\ user) | Note:\ model\ was\ just | The\ user\ (?:sent|attached|attempted)\b
    | User\ (?:sent|attached)\b | If\ you\ need\ a\ closer\ look | Replying\ to(?:\ your\ previous\ message)?:\ "
    | Triggering\ message\ id: | Voice\ channel\ now:).*?\][ \t]*(?:\n+|\Z) | \[Voice\ input\ —[^\]]*\]\s*)+""",
    re.VERBOSE | re.DOTALL,
)
_CONTENT = re.compile(r"(\[[^\]\n]{1,80}\] )?\[Content of ([^\]\n]+)\]:\n")
_SAVED = re.compile(r"is also saved at: ([^\n]+)\]")
_APPENDED = re.compile(r"\n\n--- (?:Attached Context|Context Warnings) ---\n")
_SKILL = "[IMPORTANT: The user has invoked the "
_BESIDE_SKILL = re.compile(
    r"(?s)(?:alongside the skill invocation|\nUser instruction): (.*?)(?=\n\n\[(?:Runtime note:|Loaded as part)|\Z)"
)
_STRUCTURED = "\0json:"
LONGEST_CAPTION = 600
LONGEST_INLINED = 1 << 20


def is_from_host(text: str) -> bool:
    return bool(_FROM_HOST.match(text))


def text_of(content: object) -> str:
    """Pictures and sounds are left out."""
    if isinstance(content, list):
        return "\n".join(
            filter(None, (text_of(part.get("text") if isinstance(part, dict) else part) for part in content))
        )
    return content if isinstance(content, str) else ""


def stored(content: object) -> str:
    """The text of a message as Hermes's database holds it."""
    if isinstance(content, str) and content.startswith(_STRUCTURED):
        try:
            return text_of(json.loads(content.removeprefix(_STRUCTURED)))
        except (ValueError, RecursionError):
            return ""
    return text_of(content)


def own_words(message: str, speaker: str = "user") -> str:
    """Of an attached file, only the name is left."""
    if speaker == "user" and message.startswith(_SKILL) and (asked := _BESIDE_SKILL.findall(message)):
        message = asked[-1]
    if is_from_host(message):
        return ""
    if speaker != "user":
        return message
    notes = found[0] if (found := _NOTE.match(message)) else ""
    text = _APPENDED.split(message[len(notes) :], maxsplit=1)[0]
    if not (attached := _CONTENT.match(text)):
        return "" if is_from_host(text) else text.strip()
    names = dict.fromkeys(name for _, name in _CONTENT.findall(text))
    caption = _caption(_CONTENT.split(text)[-1], _SAVED.findall(notes))
    return f"{attached[1] or ''}(Attached: {', '.join(names)}) {caption}".strip()


def _caption(text: str, saved: list[str]) -> str:
    """What follows the file's content. Nothing marks where that ends, unless Hermes's copy can still be read."""
    for file in map(Path, saved):
        with contextlib.suppress(OSError, ValueError):
            if file.is_file() and file.stat().st_size <= LONGEST_INLINED:
                content = file.read_bytes().decode().rstrip()
                if text.startswith(content):
                    return text[len(content) :].strip()
    _, gap, last = text.rpartition("\n\n")
    return last.strip() if gap and len(last) <= LONGEST_CAPTION and not last.endswith("\n") else ""
