"""Find the secrets that their own form gives away: in a URL, a command or a header, or in a vendor's format."""

import re
from collections.abc import Iterator

from . import cues
from .labelled import Found
from .values import Shape, is_placeholder, is_random, shape, trimmed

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
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=:.-]{15,}")
_VENDOR = (
    r"(?<![A-Za-z0-9_-])(?:(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|hf_|npm_|pypi-"
    r"|gsk_|xai-|pplx-|whsec_|shpat_|dop_v1_|tskey-|hvs\.|lin_api_|ntn_|r8_|tvly-|AIza|GOCSPX-|AGE-SECRET-KEY-)"
    r"(?=[a-z_-]*+[A-Z0-9])[A-Za-z0-9_-]{16,}|A[KS]IA[A-Z0-9]{16}\b|SG\.[\w-]{16,}\.[\w-]{16,}"
    r"|tk_(?=[a-z]*+\d)[a-z\d]{12,}|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})|(?<!\d)\d{8,10}:AA[\w-]{30,}"
)


def written(text: str) -> list[Found]:
    return [*_in_syntax(text), *_by_format(text)]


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
