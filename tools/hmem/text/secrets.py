"""Find and mask credential values: by label, URL, command flag, header, vendor format and shape."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from . import cues, values
from .labelled import KINDS, Found, announced
from .unlabelled import guessed
from .values import Shape, is_placeholder, is_random, shape, trimmed

MASK = values.MASK

_VALUE = r"(?P<quote>[\"'])?(?P<value>(?(quote)[^\"'\n]{1,300}|[!#-&(-_a-~]{1,2000}))"
# (a plain substring that must be there, the pattern): a pattern is compiled only when some text needs it.
_SYNTAX = (
    ("://", r"://[^\s:/@]{0,100}:(?P<value>[^\s/]{1,200})@[\w\[]"),
    ("://", r"://(?P<value>[\w-]{20,200})@\w"),
    ("://", r"(?i)[?&](?:sig|signature|auth|key)=(?P<value>[\w%+/=.~-]{12,2000})"),
    ("hooks", r"(?:hooks\.slack\.com/services/\w+/\w+|/api/webhooks/\d+)/(?P<value>[\w-]{16,200})"),
    ("curl", rf"\bcurl\b[^\n]{{0,200}}? (?:-u ?|--user[ =])[\"']?[^\s:]{{1,80}}:{_VALUE}"),
    (" -p", rf"\b(?:mysql\w*|mariadb[\w-]*|7z|unrar)\b[^\n]{{0,200}}? -p{_VALUE}"),
    (" -p", rf"\b(?:sshpass|(?:docker|podman|az) login|mongo\w*)\b(?: (?!ssh )\S{{1,80}}){{0,8}}? -p ?{_VALUE}"),
    (" -P", rf"\b(?:mosquitto_\w+|ipmitool|sqlcmd|unzip|zip)\b[^\n]{{0,200}}? -P ?{_VALUE}"),
    ("pass", rf" --?(?:(?:src|dest|new)?(?:store|key)pass |pass(?:in|out|word)? pass:){_VALUE}"),
    ("htpasswd", rf"htpasswd -\w*b\w* \S{{1,200}} \S{{1,80}} {_VALUE}"),
    ("redis-cli", rf"redis-cli\b[^\n]{{0,200}}? -a {_VALUE}"),
    ("ldap", rf"\bldap[a-z]+ [^\n]{{0,200}}?-w {_VALUE}"),
    ("smbclient", rf"smbclient [^\n]{{0,200}}?-U ?[\w\\]{{1,80}}%{_VALUE}"),
    ("sudo -S", rf"\becho {_VALUE}[\"']? ?\| ?sudo -S"),
    ("uthorization", r"uthorization[\"']?: ?[\"']?\w{3,10} (?P<value>[\w.~+/=-]{8,4000})"),
    ("ookie:", r"ookie: ?[\w.-]{1,40}=(?P<value>[\w.%+/=-]{12,4000})"),
    (
        "PRIVATE KEY",
        r"(?P<value>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s++[\w+/=:,-]{16,}+|\\n[\w+/=]++)++"
        r"(?:\s*+[\w+/=]*+(?:\s|\\n)*+-----END [A-Z ]{1,40}-----)?)",
    ),
)
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=:.-]{20,}")
_VENDOR = (
    r"(?<![A-Za-z0-9_-])(?:(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|hf_|npm_|pypi-"
    r"|gsk_|xai-|pplx-|whsec_|shpat_|dop_v1_|tskey-|hvs\.|lin_api_|ntn_|r8_|tvly-|AIza|GOCSPX-|AGE-SECRET-KEY-)"
    r"(?=[a-z_-]*+[A-Z0-9])[A-Za-z0-9_-]{16,}|A[KS]IA[A-Z0-9]{16}\b|SG\.[\w-]{16,}\.[\w-]{16,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})|(?<!\d)\d{8,10}:AA[\w-]{30,}"
)


@dataclass(frozen=True)
class Secret:
    """A credential value and its place: text[start:end] == value. The subject says what it is for."""

    start: int
    end: int
    value: str
    subject: str


def find(text: str) -> list[Secret]:
    """The credential values in a sentence or a whole file, in order and not overlapping."""
    kept: list[Found] = []
    written = [*_in_syntax(text), *_by_format(text)]
    exact = {at for found in written for at in range(found.start, found.end)}
    told = [found for found in announced(text) if exact.isdisjoint(range(found.start, found.end))]
    exact.update(at for found in told for at in range(found.start, found.end))
    told += [found for found in guessed(text) if exact.isdisjoint(range(found.start, found.end))]
    for found in sorted([*written, *told], key=lambda found: (found.start, -found.end)):
        if not kept or found.start >= kept[-1].end:
            kept.append(found)
    if not kept:
        return []
    blanked = _replace(text, [(found.start, found.end) for found in kept], None)
    return [Secret(f.start, f.end, text[f.start : f.end], _subject(blanked, f, text[f.start : f.end])) for f in kept]


def mask(text: str, known: Iterable[str] = ()) -> str:
    """The text with MASK for each value found, for its other occurrences, and for each known value."""
    secrets = find(text)
    places = [(secret.start, secret.end) for secret in secrets]
    for value in {*(secret.value for secret in secrets), *known}:
        if value and value in text and value not in MASK:
            places += _occurrences(text, value)
    return _replace(text, places, MASK) if places else text


def _occurrences(text: str, value: str) -> Iterator[tuple[int, int]]:
    """A short value such as a PIN counts only on its own, not inside a longer number or word."""
    at = -1
    while (at := text.find(value, at + 1)) >= 0:
        end = at + len(value)
        neighbours = text[max(0, at - 1) : at] + text[end : end + 1]
        if len(value) >= 8 or not any(c.isascii() and c.isalnum() for c in neighbours):
            yield at, end


def _replace(text: str, places: list[tuple[int, int]], filler: str | None) -> str:
    """Put the filler in each place, or as many spaces as the place is long."""
    parts, done = [], 0
    for start, end in sorted(places):
        if start >= done:
            parts += [text[done:start], filler or " " * (end - start)]
        done = max(done, end)
    return "".join(parts) + text[done:]


def _in_syntax(text: str) -> Iterator[Found]:
    for needle, pattern in _SYNTAX:
        if needle in text:
            for match in re.finditer(pattern, text):
                delimited = match.groupdict().get("quote") or text[match.end("value") :][:1] == "@"
                value = match["value"] if delimited else trimmed(match["value"])
                if not is_placeholder(value):
                    yield Found(match.start("value"), match.start("value") + len(value), match.start())


def _by_format(text: str) -> Iterator[Found]:
    for word in _LONG_WORD.finditer(text):
        vendors = [match for match in re.finditer(_VENDOR, word[0]) if not is_placeholder(match[0])]
        for match in vendors:
            yield Found(word.start() + match.start(), word.start() + match.end(), word.start())
        value = word[0].rstrip(".:")
        if not vendors and _is_bare_key(text, word.start(), value):
            yield Found(word.start(), word.start() + len(value), word.start())


def _is_bare_key(text: str, start: int, value: str) -> bool:
    """A random run of capitals, small letters and digits that nothing calls an id or a hash."""
    if not (24 <= len(value) <= 100 and value.isalnum() and shape(value) == Shape.RANDOM):
        return False
    if value.islower() or value.isupper() or value.isalpha() or value.startswith("0x") or not is_random(value[:24]):
        return False
    before, after = text[max(0, start - 60) : start], text[start + len(value) : start + len(value) + 30]
    around = f"{before} {after}".lower()
    names = cues.phrases("secret_identifiers")
    named = not names.isdisjoint(cues.tokens(around)) or any(n in around for n in names if cues.is_unspaced(n))
    return not named and before[-1:] not in ("#", "@", "%", "\\", "$", "?", "&")


def _subject(blanked: str, found: Found, value: str) -> str:
    """The two telling words nearest the label. All values are blanked, so none can end up in a name."""
    before = re.split(r"[.;。]\s|\n", blanked[max(0, found.label - 60) : found.label])[-1]
    between = _telling(blanked[found.label : found.start], value)
    after = re.split(r"[.;。]\s|\n", blanked[found.end : found.end + 60])[0]
    words = between[:2] or _telling(before, value)[-2:] or _telling(after, value)[:2]
    return "_".join(words).upper() or "LOGIN"


def _telling(text: str, value: str) -> list[str]:
    lowered = text.lower().replace("wi-fi", "wifi").replace("_", " ")
    for phrase in _dull_phrases():
        lowered = lowered.replace(phrase, " ")
    plain = "".join(c for c in unicodedata.normalize("NFKD", lowered) if not unicodedata.combining(c))
    words = re.findall(r"\b[a-z][a-z0-9]{1,15}\b", plain, re.ASCII)
    # Only this text's own small words are dropped: 'nas' is one in Portuguese.
    small = cues.common_words(text)
    return [word for word in words if word not in _dull() and word not in small and value.lower() not in word]


@cache
def _dull() -> frozenset[str]:
    """Words that would stand in every secret's name."""
    labels = (f"secret_{kind}" for kind in KINDS if kind != "account")
    names = ("dull", "secret_link", "secret_filler", "secret_owner", "secret_again", *labels)
    return frozenset(phrase.lstrip("*") for name in names for phrase in cues.phrases(name))


@cache
def _dull_phrases() -> list[str]:
    """Labels that do not come apart into plain words. English ones such as 'door code' say what they open."""
    whole = (p for p in _dull() if len(p) > 3 and (not p.isascii() or " de " in p))
    return sorted(whole, key=lambda phrase: (-len(phrase), phrase))
