"""What a person typed, out of a message to which Hermes has added its own words, other people's or an attached file."""

import contextlib
import json
import re
from pathlib import Path
from typing import NamedTuple

# Hermes writes these in the user's or the assistant's place. They are matched closely: people open with brackets too.
_FROM_HOST = re.compile(
    r"""\[(?:CONTEXT\ COMPACTION | CONTEXT\ SUMMARY\] | Your\ active\ task\ list | ASYNC\ DELEGATION
    | (?:IMPORTANT|SYSTEM):\ (?:Background\ process | \d+\ background | MCP\ servers | Watch[ -]pattern
        | You\ are\ running\ as | The\ user\ (?:has\ invoked|launched) | The\ following\ skill | The\ "[^"\n]+"\ skill)
    | System:\ (?:Your\ previous | [Tt]he\ previous\ (?:response|turn) | Continue\ now | You\ edited
        | You\ are\ a\ Hermes | The\ active\ model | The\ user\ has | The\ skills | These\ tools | This\ conversation)
    | SYSTEM\ NOTICE\ — | Background\ process\ \S+\ (?:finished|is\ still|heartbeat) | Continuing\ toward\ (?:your|this)
    | Goal\ set\] | The\ work\ looks\ complete, | /loop\ wakeup | Heartbeat\ — | /(?:plan|learn|init)\b
    | Cron\ delivery: | Cronjob\ " | Webhook\ delivery: | Delivered\ from | Session\ was\ just\ handed\ off
    | STILL\ IN\ PROGRESS\ — | Skills\ pruned | CRITICAL\ —\ MESSAGE\ RECALLED | This\ message\ was\ recalled
    | This\ response\ was\ interrupted | Home\ Assistant\] | Discussion:\ ")
    | You've\ reached\ the\ maximum\ number\ of\ tool-calling | Continue\ from\ the\ compressed\ conversation
    | You\ just\ executed\ tool\ calls\ but | Your\ previous\ turn\ indicated\ a\ tool\ call
    | Operation\ interrupted(?:\.\Z|:|\ during) | \((?:empty|The\ user\ sent\ a\ message\ with\ no\ text\ content)\)\Z
    | Your\ request\ was\ not\ processed\.\ Send | This\ turn\ did\ not\ complete\.\ Some
    | What\ do\ you\ see\ in\ this\ image\?\Z""",
    re.VERBOSE,
)
# And these before what the user typed.
_NOTE = re.compile(
    r"""\[(?:System\ note:\ (?:The\ (?:user|previous|following) | Your\ previous | A\ new\ message | Onboarding
        | This\ is\ the\ user | This\ \w+\ had\ an\ earlier) | Note:\ (?:model\ was\ just|this\ message\ came)
    | The\ user\ (?:sent|attached|attempted|reacted)\b | User\ (?:sent|attached)\b | If\ you\ need\ a\ closer\ look
    | You\ can\ examine\ it | Examine\ it\ with | Triggering\ message\ id: | Voice\ channel\ now: | Slack\ app\ context:
    | voice\ message\ could\ not | Voice\ transcription\ provided | USER\ INITIATED\ SKILLS).*?\][ \t]*(?:\n+|\Z)
    | \[Voice\ input\ —[^\]]*\]\s* | \[[A-Z][a-z]{2}\ \d{4}-\d\d-\d\d\ \d\d:\d\d:\d\d[^\]\n]*\]\s*
    | \[Thread\ context\ —.*\[End\ of\ thread\ context\]\s*
    | \[Observed\ Telegram\ group\ context.*\[Current\ addressed\ message[^\]\n]*\]\s*
    | Gateway\ message\ origin\ \(JSON[^\n]*\n(?P<origin>[^\n]*)\n[^\n]*\n\n""",
    re.VERBOSE | re.DOTALL,
)
# And these after it.
_APPENDED = re.compile(
    r"""\n\n(?:---\ (?:Attached\ Context|Context\ Warnings)\ ---\n | \[Your\ active\ task\ list\ was
        | \[Slack\ Block\ Kit | \[System\ note:\ This\ is\ the\ user | \[STILL\ IN\ PROGRESS\ —)
    | (?:\A|\n)\[(?:Image\ attached(?:\ at)?:\ | screenshot\] | Replied-to\ \w+\ ' | Attached\ image\ —)""",
    re.VERBOSE,
)
_PICTURE = re.compile(
    r"""\[The\ user\ (?:sent|attached)\ an\ image(?:~\ Here's\ what\ I\ can\ see|\.\ Here's\ what\ it\ contains)?:\n
    (.*?)\](?:\n\[(?:If\ you\ need|You\ can\ examine)[^\n]*)\s*""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r'\[Replying to(?: your previous message)?: "')
_VOICE = re.compile(r'(?:"[^\n]*"\n\n)+(?=\[)')
_NAME = re.compile(r"\[([^\n]{1,240}?)(?: ?\|[^\]\n]*)?\](?:[ \n]|\Z)")
_AFTER_BACKLOG = "\n\n[New message]\n"
_SUMMARY = re.compile(
    r"""(?:\[PRIOR\ CONTEXT\ —[^\]]*\]\s*(?P<kept>.*?)\[END\ OF\ PRIOR\ CONTEXT | \[CONTEXT\ (?:COMPACTION|SUMMARY\]))
    (?:.*---\ END\ OF\ CONTEXT\ SUMMARY[^\n]*|.*)\s*""",
    re.VERBOSE | re.DOTALL,
)
_STEERED = re.compile(r"(?:\A|\n\n)\[OUT-OF-BAND USER MESSAGE —[^\]\n]*\]\n(.*?)\n\[/OUT-OF-BAND USER MESSAGE\]", re.S)
_CONTENT = re.compile(r"\[Content of ([^\]\n]+)\]:\n")
_SAVED = re.compile(r"is also saved at: ([^\n]+)\]")
_BOUND_SKILL = re.compile(
    r"""\[IMPORTANT:\ The\ "[^"\n]+"\ skill\ is\ auto-loaded.*\n\[Skill\ directory:\ [^\n]*\n[^\n]*
    (?:\n\n\[Skill\ config.*?\n\] | \n\n\[Skill\ setup\ note:[^\n]*
     | \n\n\[This\ skill\ has\ supporting.*?\nLoad\ any\ of\ these[^\n]*)*\s*""",
    re.VERBOSE | re.DOTALL,
)
_COMMAND = re.compile(r"\[(?:IMPORTANT: The user has invoked the |/plan — |/learn\] )")
_BESIDE_COMMAND = re.compile(
    r"""(?:alongside\ the\ skill\ invocation:\  | \nUser\ instruction:\  | \nTask\ to\ plan:\n
     | \nTHE\ REQUEST:\n(?!the\ workflow\ we\ just))
    (?P<words>.*?)
    (?=\n\n(?:\[Runtime\ note:|\[Loaded\ as\ part|The\ request\ is\ open-ended|Write\ the\ plan\ for)|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_REPORT = re.compile(
    r"^--- (?:RESULT|[✓✗⚠]\S* TASK .*?) ---\n(.*?)(?=^--- \S+ TASK |^Full live transcript|^\[ASYNC |^\[INTERNAL |\Z)",
    re.MULTILINE | re.DOTALL,
)
_ENCODED = re.compile(
    r"data:[\w.+-]+/[\w.+;=-]+;base64,(?:[\w+/-]{60,}\r?\n)*[\w+/=-]*"
    r"|(?<![\w+/-])(?=[\w+/-]{0,60}\d)(?=[\w+/-]{0,60}[a-z])(?=[\w+/-]{0,60}[A-Z])"
    r"(?:(?:[A-Za-z0-9+/]{60,80}\r?\n){4,}(?:[A-Za-z0-9+/=]+$)?|[A-Za-z0-9+/_-]{400,}=*)",
    re.MULTILINE | re.ASCII,
)
_STRUCTURED = "\0json:"
ENCODED = "(encoded data)"
LONGEST_CAPTION = 600
LONGEST_INLINED = 1 << 20


class Message(NamedTuple):
    words: str
    name: str = ""
    """Of the sender, in a conversation that several people share."""
    pictures: tuple[str, ...] = ()
    """What Hermes read in each."""
    sender: str = ""
    """The sender's id, which newer releases give with a message that came in the middle of a turn."""


def text_of(content: object) -> str:
    """Of a message as a request or Hermes's database holds it. Pictures and sounds are left out."""
    if isinstance(content, str) and content.startswith(_STRUCTURED):
        try:
            content = json.loads(content.removeprefix(_STRUCTURED))
        except (ValueError, RecursionError):
            return ""
    if isinstance(content, list):
        return "\n".join(
            filter(None, (text_of(part.get("text") if isinstance(part, dict) else part) for part in content))
        )
    return content if isinstance(content, str) else ""


def own_words(message: str) -> str:
    return parse(message).words


def parse(message: str, *, shared: bool = False) -> Message:
    """A message in the user's place. In a `shared` conversation Hermes puts the sender's name before it."""
    text = _without_summary(message)
    if steer := steered(text):  # Hermes puts no name before that, so a bracket there is the sender's own.
        text, shared = steer, False
    name, sender, spoken, pictures = "", "", "", []
    while True:
        if found := _PICTURE.match(text):
            pictures.append(found[1].strip())
        elif found := _QUOTING.match(text):
            text = _after_quote(text[found.end() :])
            continue
        elif found := _NOTE.match(text):
            named = re.search(r'"user_id": "([^"]*)"', found["origin"] or "")
            sender, shared = (named[1], False) if named else (sender, shared)
        elif found := _VOICE.match(text):
            spoken += found[0]
        elif text.startswith("[") and _AFTER_BACKLOG in text:
            text = text.rpartition(_AFTER_BACKLOG)[2]
            continue
        elif shared and not name and not _FROM_HOST.match(text) and (found := _NAME.match(text)):
            name = found[1]
        elif not (found := _BOUND_SKILL.match(text)):
            break
        text = text[found.end() :]
    return Message(without_encoded(spoken + _words(text, message)).strip(), name, tuple(pictures), sender)


def reply(message: str) -> str:
    """A message in the assistant's place."""
    text = _without_summary(message).strip()
    return "" if _FROM_HOST.match(text) else without_encoded(text)


def steered(text: str) -> str:
    """What the user sent in the middle of a turn. Hermes makes it a message, or adds it to a tool's result."""
    if not text.endswith("[/OUT-OF-BAND USER MESSAGE]"):
        return ""
    return "\n".join(_STEERED.findall(text))


def reports(message: str) -> list[str]:
    """What subagents found, if this is the notice that they have finished."""
    is_notice = "[ASYNC DELEGATION" in message and not _SUMMARY.match(message)
    return [report.strip() for report in _REPORT.findall(message)] if is_notice else []


def is_summary(message: str) -> bool:
    return bool(_SUMMARY.match(message))


def without_encoded(text: str) -> str:
    return _ENCODED.sub(ENCODED, text)


def _without_summary(message: str) -> str:
    """Compression may join its summary to a message that it keeps."""
    found = _SUMMARY.match(message)
    return (found["kept"] or "").strip() + message[found.end() :] if found else message


def _after_quote(text: str) -> str:
    """Nothing is escaped in a quotation, so it ends where its brackets are even."""
    ends = [found.end() for found in re.finditer(r'"\](?:\n\n|\s*\Z)', text)]
    even = (end for end in ends[:100] if text.count("]", 0, end) > text.count("[", 0, end))
    return text[next(even, ends[0]) :] if ends else text


def _words(text: str, whole: str) -> str:
    """Of an attached file, only the name is left."""
    if _COMMAND.match(text):
        asked = list(_BESIDE_COMMAND.finditer(text))
        text = asked[-1]["words"] if asked else ""
    text = _APPENDED.split(text, maxsplit=1)[0].strip(" ")
    if _CONTENT.match(text):
        names = dict.fromkeys(_CONTENT.findall(text))
        return f"(Attached: {', '.join(names)}) {_caption(_CONTENT.split(text)[-1], _SAVED.findall(whole))}"
    return "" if _FROM_HOST.match(text.strip()) else text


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
