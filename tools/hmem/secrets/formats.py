"""Find the secrets that their own form gives away: in a URL, a command or a header, or in a known format."""

import re
from collections.abc import Iterator

from .labels import Found, holds
from .values import Shape, is_placeholder, is_plain, shape, trimmed

_VALUE = r"(?P<quote>[\"'])?(?P<value>(?(quote)[^\"'\n]{1,300}|(?!-)[!#-&(-;=?-_a-{}~][!#-&(-_a-~]{0,2000}))"
_ARGUMENTS = r"(?:(?!&&|[;|] )[^\n]){0,400}?"
_LOGS_IN = r"\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo\w*)\b"
_USER = r"[\w.@\\-]{1,80}"
# (a plain substring that must be there, the pattern): a pattern is compiled only when some text needs it.
_SYNTAX = (
    ("://", r"://[^\s:/@]{0,100}:(?!\d{2,5}[/?\"',])(?P<value>(?:(?!://)[^\s\"'`<>]){1,200})@[\w\[]"),
    ("://", r"(?:https?|vless|trojan|ss|hy2|hysteria2)://(?P<value>[\w-]{20,200})@\w"),
    ("://", r"(?i)[?&](?:sig|signature|auth|key|appid)=(?P<value>(?=[a-z_-]*\d)[\w%+/=.~-]{12,2000})"),
    ("hooks", r"(?:hooks\.slack\.com/services/\w+/\w+|/api/webhooks/\d+)/(?P<value>[\w-]{16,200})"),
    ("@tcp(", r"\w:(?P<value>[^\s:]{1,200})@tcp\("),
    ("sqlplus", r"sqlplus (?:-\w+ )*\w{1,40}/(?P<value>[^\s@]{1,100})"),
    ("jdbc:oracle", r"jdbc:oracle:\w+:\w{1,40}/(?P<value>[^\s@]{1,100})@"),
    (":", r"(?<!\S)[\w.*-]++:(?:\d{4,5}|\*)(?::[A-Za-z*][\w*-]*+){2}:(?P<value>[^\s:]\S{0,200})(?!\S)"),
    ("={", r"\b(?i:pwd|password)=\{(?P<value>(?![a-z_.]+\}|[A-Z_]+\})[^}\n]{4,100})\};"),
    ("p", rf"\bu(?:ser)? ?[:=] ?\S{{1,40}} [,/|]? ?p ?[:=] ?{_VALUE}"),
    ("", r"(?i)\bcv[cv]2?\b\W{0,4}(?:is )?(?P<value>\d{3,4})\b"),
    ("WIFI:", r"WIFI:(?:\w:[^;\n]{0,64};){0,4}P:(?P<value>[^;\n]{1,64});"),
    ("curl", rf"\bcurl [^\n]{{0,600}}?(?<= )(?:-u ?|--(?:proxy-)?user[ =])[\"']?[^\s:]{{1,80}}:{_VALUE}"),
    (" -p", rf"\b(?:mysql\w*|mariadb[\w-]*|7z|unrar)\b{_ARGUMENTS} -p{_VALUE}"),
    (" -p", rf"{_LOGS_IN}(?:(?! ssh | run |&&|[;|] )[^\n]){{0,300}}? -p ?{_VALUE}"),
    (" -P", rf"\b(?:mosquitto_\w+|ipmitool|sqlcmd|unzip|zip)\b{_ARGUMENTS} -P ?{_VALUE}"),
    (" -a", rf"\bredis-cli\b{_ARGUMENTS} -a {_VALUE}"),
    (" -k", rf"\bopenssl\b{_ARGUMENTS} -k {_VALUE}"),
    ("-w ", rf"\bldap[a-z]+ {_ARGUMENTS}-w {_VALUE}"),
    ("/p:", rf"freerdp\b{_ARGUMENTS} /p:{_VALUE}"),
    ("pass", rf" --?(?:(?:src|dest|new)?(?:store|key)pass |pass(?:in|out|word)? pass:){_VALUE}"),
    (" -p ", rf" -[uU] \S{{1,80}} +-p (?![\d:]+(?:/\w+)?\s|[\"']?[a-z_]+\b){_VALUE}"),
    (" -pw ", rf" -pw {_VALUE}"),
    (" -N ", rf"ssh-keygen {_ARGUMENTS}-N {_VALUE}"),
    ("<<<", rf"(?:\w -S(?= [a-z<-])|--password-stdin)\b{_ARGUMENTS}<<< ?{_VALUE}"),
    (":-", r"(?:PASS|SECRET|TOKEN|_KEY)\w{0,20}:-(?P<value>[^\s}$]{6,200})\}"),
    ("IDENTIFIED WITH", rf"IDENTIFIED WITH \w+ BY {_VALUE}"),
    ('"kty"', r'"(?:d|p|q|dp|dq|qi|k)": ?"(?P<value>[\w-]{20,})"'),
    ("htpasswd", rf"htpasswd -\w*b\w* \S{{1,200}} \S{{1,80}} {_VALUE}"),
    ("smbclient", rf"smbclient {_ARGUMENTS}-U ?{_USER}%{_VALUE}"),
    ("lftp", rf"lftp {_ARGUMENTS}-u {_USER},{_VALUE}"),
    ("/user:", rf"net use {_ARGUMENTS}/user:{_USER} (?!/){_VALUE}"),
    ("SecureString", rf"ConvertTo-SecureString (?:-String )?{_VALUE}"),
    ("echo", rf"\becho (?:-n )?{_VALUE}[\"']? ?\| ?(?:\w+ -S [a-z-]|[^\n|]{{0,200}}--(?:password-)?stdin)"),
    ("chpasswd", rf"\becho [\"']?{_USER}:(?P<value>[^\s\"']{{1,200}})[\"']? ?\|[^\n|]{{0,20}}chpasswd"),
    ("", rf"(?:[aA]uth ?= ?|\.login|Auth|Credentials?)\(\s*[\"'][^\"'\n]{{1,80}}[\"'],\s*(?=[\"']){_VALUE}"),
    ("uthorization", r"uthorization[\"']?: ?[\"']?\w{3,10} (?P<value>(?![a-z_-]*+(?![\w.~+/=]))[\w.~+/=-]{8,4000})"),
    ("secret", rf"(?m)^ *(?:enable|username \S+(?: privilege \d+)?) secret \d {_VALUE}"),
    ("snmp-server", rf"snmp-server community {_VALUE}"),
    ("Private-Lines", r"Private-Lines: \d+\s+(?P<value>[A-Za-z0-9+/=]{16,}(?:\s+[A-Za-z0-9+/=]{4,}(?![\w-]))*)"),
)
_SETTINGS = (
    ("ookie:", r"ookie: ?(?P<body>[^\n\"'\\]{1,8000})", r"(?:^|; ?)[\w.-]{1,40}=(?P<value>[\w.%+/=-]{12,4000})"),
    (
        "kind: Secret",
        r"(?m)^(?:data|stringData): *(?P<body>(?:\n +\S.*)+)",
        r"(?m)^ +[\w.-]+: +[\"']?(?P<value>[^\s\"']+)",
    ),
)
"""(a substring that must be there, the pattern of a section, the pattern of each value in its body)"""
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=:.-]{15,}")
_VENDOR = (
    r"(?<![A-Za-z0-9_-])(?:(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|hf_|npm_|pypi-"
    r"|gsk_|xai-|pplx-|whsec_|shpat_|dop_v1_|tskey-|hvs\.|lin_api_|ntn_|r8_|tvly-|AIza|GOCSPX-|AGE-SECRET-KEY-|nvapi-"
    r"|ya29\.|glsa_|sbp_|dckr_pat_|xkeysib-|ATATT|nsec1|fc-(?=[a-f\d]{32})|sk_(?=[a-f\d]{32}))"
    r"(?=[a-z_-]*+[A-Z0-9])(?=[\w-]*[A-Za-z0-9]{10})[A-Za-z0-9_-]{16,}|A[KS]IA[A-Z0-9]{16}\b|SG\.[\w-]{16,}\.[\w-]{16,}"
    r"|tk_(?=[a-z]*+\d)[a-z\d]{12,}|[a-f\d]{32}\.[A-Za-z\d]{16}\b|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})|(?<!\d)\d{8,10}:AA[\w-]{30,}"
)
_KEY_MARK = re.compile(r"-{4,5} ?(BEGIN|END) ([A-Za-z0-9 ]{1,40}?) ?-{4,5}")
_ENCODED_LINE = re.compile(r"(?<![A-Za-z0-9+/])(?=[A-Za-z]{0,60}[\d+/]|[A-Za-z]{60})[A-Za-z0-9+/]{20,}=*")
_LONGEST_KEY = 20_000
_CARD = re.compile(
    r"(?<![\w./-])(?<!\d )[2-6]\d{3}(?:([ -]?)\d{4}\1\d{4}\1\d{4}|([ -]?)\d{6}\2\d{5})(?![\w-]|[ .]\d{4})"
)
_NAMING = ("secret_identifiers", "secret_account")
_ISSUER = re.compile(r"3[47]\d{13}|(?:4\d|5[1-5]|2[2-7]|35|6[025])\d{14}")


def written(text: str) -> Iterator[Found]:
    yield from _key_blocks(text)
    yield from _in_syntax(text)
    yield from _in_settings(text)
    yield from _cards(text)
    for word in _LONG_WORD.finditer(text):
        for match in re.finditer(_VENDOR, word[0]):
            if not is_placeholder(match[0]):
                yield Found(word.start() + match.start(), word.start() + match.end(), word.start())


def _in_syntax(text: str) -> Iterator[Found]:
    for needle, pattern in _SYNTAX:
        for match in re.finditer(pattern, text) if needle in text else ():
            delimited = match.groupdict().get("quote") or text[match.end("value") : match.end("value") + 1] in (
                "@",
                "}",
            )
            value = match["value"] if delimited else trimmed(match["value"])
            if not is_placeholder(value) and not (is_plain(value) and "/" in value):
                yield Found(match.start("value"), match.start("value") + len(value), match.start())


def _in_settings(text: str) -> Iterator[Found]:
    for needle, section, setting in _SETTINGS:
        for match in re.finditer(section, text) if needle in text else ():
            for one in re.finditer(setting, match["body"]):
                if shape(one["value"]) >= Shape.MIXED:
                    at = match.start("body")
                    yield Found(at + one.start("value"), at + one.end("value"), at + one.start())


def _key_blocks(text: str) -> Iterator[Found]:
    """From mark to mark, however the lines were quoted, numbered or escaped. Either end may have been cut off."""
    marks = list(_KEY_MARK.finditer(text))
    for at, mark in enumerate(marks):
        if not re.search("PRIVATE|Static key|SECRET", mark[2]):
            continue
        if mark[1] == "BEGIN":
            following = marks[at + 1] if at + 1 < len(marks) else None
            stop = min(following.start() if following else len(text), mark.end() + _LONGEST_KEY)
            lines = [len(line[0]) for line in _ENCODED_LINE.finditer(text, mark.end(), stop)]
            if following and following[1] == "END" and sum(lines) > (following.start() - mark.end()) / 3:
                yield Found(mark.start(), following.end(), mark.start())
            elif end := _end_of_lines(text, mark.end(), stop):
                closed = following and following[1] == "END" and following.start() - end < 120
                yield Found(mark.start(), following.end() if following and closed else end, mark.start())
        elif not at or marks[at - 1][1] == "END":
            start = max(marks[at - 1].end() if at else 0, mark.start() - _LONGEST_KEY)
            if length := _end_of_lines(text[start : mark.start()][::-1], 0, _LONGEST_KEY):
                yield Found(mark.start() - length, mark.end(), mark.start() - length)


def _end_of_lines(text: str, start: int, stop: int) -> int:
    """Where the encoded lines that begin here end, or 0. Header lines may stand before the first two."""
    end = 0
    for count, line in enumerate(_ENCODED_LINE.finditer(text, start, stop)):
        gap = text[end or start : line.start()]
        if count < 2:
            gap = re.sub(r"[A-Z][\w-]+: [^\n\\]*", "", gap)
        if len(gap) > 80 or len(re.findall("[A-Za-z]", re.sub(r"\\[nr]", "", gap))) > (3 if end else 19):
            break
        end = line.end()
    last = re.compile(r"[\s>]+[A-Za-z0-9+/]{1,19}(?:=+|(?<=[\d+/A-Z]))(?!\S)").match(text, end, stop) if end else None
    return last.end() if last else end


def _cards(text: str) -> Iterator[Found]:
    """One long number in ten passes the check, so an unbroken one is sure only beside a word about cards."""
    for match in _CARD.finditer(text):
        digits = re.sub(r"\D", "", match[0])
        check = sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits)))
        if check % 10 or not _ISSUER.fullmatch(digits):
            continue
        before = text[max(0, match.start() - 40) : match.start()]
        named = holds(f"{before} {text[match.end() : match.end() + 40]}", "secret_card")
        if named or not (any(holds(before[-24:], name) for name in _NAMING) or re.search(r"[=:] ?\"?$|[,\[]$", before)):
            yield Found(*match.span(), match.start(), sure=named or digits != match[0])
