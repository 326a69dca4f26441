"""Find the values that only their place gives away: in a credentials file, by a login address, or in a header."""

import re
from collections.abc import Iterator

from ..text import cues
from .labels import Found, holds
from .values import Shape, is_made_up, shape, trimmed

_FILE = re.compile(
    r"(?i)(?:[\w-][./_-]|[./])(?:secrets|pgpass|cred(?:ential)?s|passw(?:or)?ds?(?![\w.])(?<!etc/passwd))\b"
    r"|\b(?:secrets|cred(?:ential)?s|passw(?:or)?ds?|auth|userlist|logins)(?:\.(?:txt|csv|conf)|-\w| file\b)"
)
_FIELD = re.compile(r"[^\s:,;\"']+")
_ADDRESS = re.compile(r"(?:https?://|\b\d{1,3}(?:\.\d{1,3}){3}\b|(?<![\w@.-])(?:[a-z][\w-]*\.){2,}[a-z]{2,}\b)\S*")
_ACCOUNT = re.compile(
    r"(?<![^\s(,])(?P<name>[a-z][\w.]{1,20})(?P<gap> ?/ ?| )(?=(?P<value>[^\s/]{8,64})(?:\s*$|(?<=[.,;)]) | \W))"
)
_HEADER = re.compile(r"(?i)\b(?:auth(?:ori[sz]ation|entication)?|bearer|api[- ]?key|x-[\w-]{0,30}(?:key|token))\b")
_RANDOM = re.compile(r"(?<![^\s\"'`(])[\w+/=-]{16,400}(?![^\s\"'`),.;])")
_SENTENCE = re.compile(r"(?:[^\n.!?。;]|[.!?](?=\S)){1,600}")
_REACH = 80


def placed(text: str) -> Iterator[Found]:
    for name in _FILE.finditer(text):
        yield from _in_file(text, name.start())
    for address in _ADDRESS.finditer(text):
        yield from _by_address(text, address)
    for sentence in _SENTENCE.finditer(text) if "eader" in text else ():
        if "eader" in sentence[0] and (header := _HEADER.search(text, *sentence.span())):
            for word in _RANDOM.finditer(text, *sentence.span()):
                before = " ".join(text[sentence.start() : word.start()].split()[-2:])
                if shape(word[0]) == Shape.RANDOM and not holds(before, "secret_identifiers"):
                    yield Found(*word.span(), header.start())


def _in_file(text: str, name: int) -> Iterator[Found]:
    """The last made-up field of each line below the file's name. A line with one field follows a user's name."""
    at, above = text.find("\n", name, name + _REACH) + 1, 0
    for line in text[at : at + 4000].split("\n") if at else ():
        fields = [] if line.startswith(("#", "`")) else list(_FIELD.finditer(line))
        if len(fields) > 6 or re.search(r"[=(]|^\s*[^\s:]+: ", line) or _is_prose(line):
            return
        made_up = [one for one in fields[0 if above == 1 else 1 :] if is_made_up(one[0])]
        if made_up and not holds(line[: made_up[-1].start()][-12:], "secret_identifiers"):
            yield Found(at + made_up[-1].start(), at + made_up[-1].end(), name)
        elif above and not fields:
            return
        at, above = at + len(line) + 1, len(fields)


def _by_address(text: str, address: re.Match[str]) -> Iterator[Found]:
    """`admin VALUE` anywhere near it, or `name/VALUE` straight after it."""
    start = max(text.rfind("\n", 0, address.start()) + 1, address.start() - _REACH)
    line = text[start : address.end() + 2 * _REACH].partition("\n")[0]
    for account in _ACCOUNT.finditer(line):
        value, between = trimmed(account["value"]), text[address.end() : start + account.start()]
        is_known = account["name"] in cues.phrases("secret_account")
        linking = cues.phrases("secret_link_back") | cues.phrases("secret_give") | cues.phrases("secret_account")
        follows = start + account.start() > address.end() and set(re.findall(r"\w+", between)) <= linking
        is_admin = account["name"] in ("admin", "root", "administrator")
        if is_made_up(value) and (is_admin or ("/" in account["gap"] and (is_known or follows))):
            at = start + account.start("value")
            yield Found(at, at + len(value), address.start(), sure=is_known)


def _is_prose(line: str) -> bool:
    return not cues.common_words(line).isdisjoint(line.split())
