"""Where a routed fact goes in each store, and the command or tool call that puts it there.

For OMH: A fact over 240 characters becomes a reference block, since a record would be cut. Records are captured as
`durable`, because OMH stops recalling standard ones after 90 days. Each block gets a label of its own, because
setting a label again overwrites its text.
"""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, TypedDict

from ..base import yamlio
from ..base.errors import BadInput
from ..base.shell import shell_word
from ..hermes import memory_files
from ..hermes.home import Home
from ..notes import tiers
from ..secrets.finder import Secret
from ..store.credentials import Credentials
from ..store.note import title_of
from ..text import routing

STORES = ("hmem", "builtin", "holographic", "omh")
LONG = 500
"""Characters past which a text is no longer one fact."""
SKILL_DESCRIPTION = 60
"""The longest that Hermes takes for a new skill."""


@dataclass
class Destination:
    destination: str
    command: str | None = None
    tool_call: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)


class Advice(TypedDict):
    """What `hmem route --json` prints."""

    kind: routing.Kind
    reason: str
    confident: bool
    store: str
    destination: str
    command: str | None
    tool_call: dict[str, Any] | None
    warnings: list[str]


def advise(home: Home, text: str, frequency: str | None, sensitive: bool, store: str | None) -> Advice:
    if not (text := text.strip()):
        raise BadInput("There is no text to route.")
    store = store or (home.config.provider if home.config.provider in STORES else "builtin")
    credentials = Credentials(home)
    route = routing.route(text, frequency, sensitive)
    if route.kind != "secret" and credentials.sure(text):
        route = routing.Route("secret", "It holds a value from the env file.", True)
    if route.kind == "secret":
        place = _secret(home, credentials, text, sensitive)
    elif route.kind == "skip":
        place = Destination("nowhere; session_search finds it")
    elif route.kind == "skill":
        place = _skill(text)
    elif store == "omh":
        place = _omh(route.kind, text)
    elif route.kind == "memory":
        place = _every_turn(home, text, store)
    elif store == "holographic":
        place = _tool("fact_store", "fact_store", {"action": "add", "content": text})
    else:
        place = _on_demand(home, text, store)
    return Advice(
        kind=route.kind,
        reason=route.reason,
        confident=route.confident,
        store=store,
        destination=place.destination,
        command=place.command,
        tool_call=place.tool_call,
        warnings=place.warnings,
    )


def _hmem(home: Home, arguments: str) -> str:
    return f"hmem {arguments}" + (f" --home {shell_word(home.path)}" if home.source == "--home" else "")


def _tool(destination: str, name: str, arguments: dict[str, str]) -> Destination:
    call = f"{name}({json.dumps(arguments, ensure_ascii=False)})"
    return Destination(destination, call, {"name": name, "arguments": arguments})


def _secret(home: Home, credentials: Credentials, text: str, sensitive: bool) -> Destination:
    # Text marked as sensitive may be the bare value, so none of it is repeated, not even in a name.
    found = [Secret(0, len(text), text, "")] if sensitive else credentials.sure(text)
    names = dict.fromkeys(credentials.name(secret) for secret in found)
    commands = " && ".join(_hmem(home, f"secret set {name}") for name in names)
    rest = f"the fact with ${next(iter(names))} for the value." if sensitive else f"this: {credentials.replace(text)}"
    return Destination(str(home.env_path), commands, None, [f"The user runs that in a terminal. Then save {rest}"])


def _every_turn(home: Home, text: str, store: str) -> Destination:
    if store == "hmem" and len(text) > LONG:
        place = Destination("a system block", _hmem(home, f"capture --tier system --text={shell_word(text)}"))
        if len(text) > tiers.LIMITS["system"]:
            place.warnings.append(
                f"It is {len(text):,} characters; a block holds {tiers.LIMITS['system']:,}. Split it."
            )
        return place
    place = _tool("MEMORY.md", "memory", {"action": "add", "target": "memory", "content": text})
    file = memory_files.read(home, "memory")
    if (size := len(memory_files.join(dict.fromkeys([*file.entries, text])))) > file.limit:
        place.warnings.append(
            f"{file.path.name} would hold {size:,} of {file.limit:,} characters. Make room first: `hmem tidy --ask`."
        )
    return place


def _on_demand(home: Home, text: str, store: str) -> Destination:
    if len(text) > LONG:
        command, last = _hmem(home, f"write --text={shell_word(text)}"), title_of(text)
    else:
        command, last = _hmem(home, "remember"), text
    if last.startswith("-"):
        command += " --"
    place = Destination("a note", f"{command} {shell_word(last)}")
    if store != "hmem":
        place.warnings.append("Without the hmem provider it is found only by `hmem search`; name it in an index entry.")
    return place


def _skill(text: str) -> Destination:
    header = yamlio.dump({"name": _label(text), "description": title_of(text)[:SKILL_DESCRIPTION]})
    arguments = {"action": "create", "name": _label(text), "content": f"---\n{header}---\n\n{text}\n"}
    place = _tool("a skill", "skill_manage", arguments)
    place.warnings.append("The name and the description are drafts. Let the description say when to use the skill.")
    return place


def _label(text: str) -> str:
    """Setting a label again overwrites what it names, so each text gets one of its own."""
    digest = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:6]
    return "-".join([*re.findall(r"[a-z0-9]{1,16}", text.lower())[:3], digest])


def _omh(kind: str, text: str) -> Destination:
    from . import omh

    warnings = omh.filter_warnings(text)
    if kind == "reference" and len(text) <= omh.RECORD_LIMIT:
        if word := omh.REDACTED_FOR.search(text):
            warnings.insert(0, f"OMH would redact the whole record for the letters {word[0]!r}. Reword it.")
        warnings.append("It stays pending until the user runs `omh memory approve` with its candidate_id.")
        command = f"omh memory capture --retention-class durable -- {shell_word(text)}"
        return Destination("an OMH record", command, None, warnings)
    tier = "system" if kind == "memory" else "reference"
    if kind == "reference":
        warnings.append(
            f"OMH would cut a record at {omh.RECORD_LIMIT} characters; this has {len(text):,}, so it is a block."
        )
    label = _label(text)
    limit = max(len(text), omh.BLOCK_LIMIT)
    if tier == "system" and omh.rendered_size(label, "", text, limit) > omh.BUDGET:
        warnings.append(f"It overflows OMH's {omh.BUDGET:,} rendered characters, so OMH would drop it whole.")
    warnings.append(f"OMH leaves the block staged: {omh.STAGED}")
    command = f"omh memory block-set {label} --tier {tier} --limit {limit} --value={shell_word(text)}"
    return Destination(f"an OMH {tier} block", command, None, warnings)
