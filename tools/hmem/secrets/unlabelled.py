"""Find the passwords that no label announces, as in 'the router lets you in with ...'."""

import re
from collections.abc import Iterator

from ..text import cues
from .labels import Found, heads_names, holds, labels
from .values import Shape, is_jumbled, is_random, is_typical, shape, trimmed

_REACH = 100
_WORD = re.compile(r"(?<![!-~])(?=[!-~]{0,63}\d)[!-~]{8,66}+(?![!-~])")
_BARE_KEY = re.compile(r"(?<![A-Za-z0-9_+/=:.#@%\\$?&-])[A-Za-z0-9]{24,100}+(?![A-Za-z0-9_+/=-]|[.:]\w)")
_ADDRESS = (
    r"0x.*|[13][1-9A-HJ-NP-Za-km-z]{25,34}|(?:T|Qm)[1-9A-HJ-NP-Za-km-z]{33,44}|[1-9A-HJ-NP-Za-km-z]{43,44}|AAAA.*"
)
_NEARBY = re.compile(r"(?:[^\n.。;§]|[.;](?=\S)){0,120}(?:\s{1,4}[^\s§]{8,80}(?=\s*$|[ \t]*\n))?")
_RUN = re.compile(r"(?<![^\s\"'`>=:(,])[A-Za-z0-9]{8,64}(?=[\s\"'`<),;]|\.?$)")
_AFTER_NAME = re.compile(
    r"(?:(?<![^\s(])[a-z][a-z\d_]{1,15}(?:[:/]| / )"
    r"|(?:[cC]onnect(?:ion)?|begin|add_?user|alias set)[( ][^\n]{1,120}?[\"' ])"
    r"(?P<value>[A-Za-z0-9]{8,20})(?=[\s)\"',]|\.?$)"
)
_PLAIN = r"[A-Za-z][A-Za-z0-9!#$%&*@^_.+~-]+"
# What else mixes capitals, digits and signs: a cell, a version, an escape, a glob, a firm.
_LOOK_ALIKE = (
    r".*!\$?[A-Z]{1,3}\$?\d+|.*\d\.\d+|.*\.\$.*|[\w.-]+@(?:v?\d{1,2}(?:\.[\dx]+)*|[a-z][a-z.-]*)|.*(?:%[\dA-F]{2}|\d%).*"
    r"|.*\.[a-z][a-z\d]{1,3}|[A-Z]{1,2}&[A-Z].*|[A-Z]{1,3}[#$].*"
)
_TAG = r"[\w.-]+#(?:\d+|[0-9a-f]{6})"  # an issue, a handle or a fact of a note, unless the sentence says otherwise
_PASSPHRASE = r"(?:[a-z]{3,12}-){3,6}\d{1,4}"
_SENTENCE_END = r"[.!?;。；]\s|[。；\n]"


def guessed(text: str) -> Iterator[Found]:
    for word in _BARE_KEY.finditer(text):
        if _is_bare_key(text, word.start(), word[0]):
            yield Found(*word.span(), word.start(), sure=False)
    for word in _WORD.finditer(text):
        start, value = word.start(), trimmed(word[0])
        if shape(value) < Shape.MIXED or not re.fullmatch(_PLAIN, value) or re.fullmatch(_LOOK_ALIKE, value):
            continue
        before = re.split(_SENTENCE_END, text[max(0, start - _REACH) : start])[-1].lower()
        after = re.split(_SENTENCE_END, text[start + len(value) : word.end() + _REACH])[0].lower()
        handed_over = _is_handed_over(value, before, after)
        if (handed_over or _speaks_for_itself(value)) and not holds(
            " ".join(cues.tokens(before)[-3:]), "secret_identifiers"
        ):
            # Products and formulas are written with the other signs too: GPT-4o&Claude3, Integer*8.
            yield Found(start, start + len(value), start, sure=handed_over or bool(re.search("[!#$]", value)))


def stray(text: str, taken: bytearray) -> Iterator[Found]:
    """A made-up word near a label that has no value yet, or after a user's name, in a form that nothing else reads."""
    for label in labels(text):
        vague = label.kind in ("account", "lock", "service", "key") or heads_names(text, label)
        if vague or (label.qualified and label.kind != "password") or not (rest := _NEARBY.match(text, label.end)):
            continue
        start = max(0, label.start - 40)
        if taken.find(1, start, rest.end()) >= 0 or re.search(r"\[secret\]|\$\{?[A-Z]", text[start : rest.end()]):
            continue
        for word in _RUN.finditer(text, label.end, rest.end()):
            before = text[max(label.end, word.start() - 24) : word.start()].replace("_", " ")
            named = holds(before, "secret_identifiers") or holds(before[-12:], "secret_account")
            made_up = is_jumbled(word[0]) or (label.kind != "token" and re.fullmatch(r"[a-z]{7,}\d{2,4}", word[0]))
            if made_up and shape(word[0]) and not named:
                yield Found(*word.span(), label.start, sure=False)
                break
    for word in _AFTER_NAME.finditer(text):
        before = text[max(0, word.start() - 16) : word.start("value")].replace("_", " ")
        if is_jumbled(word["value"]) and not word["value"].isupper() and not holds(before, "secret_identifiers"):
            yield Found(*word.span("value"), word.start(), sure=False)


def _speaks_for_itself(value: str) -> bool:
    return len(value) > 8 and is_typical(value) and not re.fullmatch(_TAG, value)


def _is_handed_over(value: str, before: str, after: str) -> bool:
    """It follows a word such as 'type' or 'with', in a sentence about getting in."""
    last = before.rstrip()[-12:]
    givers = cues.phrases("secret_give")
    if not any(
        last.endswith(word) and (cues.is_unspaced(word) or not last[: -len(word)][-1:].isalpha()) for word in givers
    ):
        return False
    sentence = f"{before} {after}"
    if shape(value) == Shape.RANDOM and holds(sentence, "secret_service") and not holds(after, "secret_identifiers"):
        return True
    if holds(sentence, "secret_asks"):
        return True
    return (shape(value) >= Shape.STRONG or bool(re.fullmatch(_PASSPHRASE, value))) and holds(sentence, "secret_access")


def _is_bare_key(text: str, start: int, value: str) -> bool:
    """A random run of capitals, small letters and digits that nothing calls an id or a hash."""
    if value.islower() or value.isupper() or value.isalpha() or not (is_random(value) and is_random(value[:24])):
        return False
    before, after = text[max(0, start - 60) : start], text[start + len(value) : start + len(value) + 60]
    beside = re.search(r"[A-Za-z0-9+/]{32}\W{1,12}$", before) or re.match(r"\W{1,12}[A-Za-z0-9+/]{32}", after)
    encoded = beside or (len(value) in (60, 64, 76) and before[-1:] == "\n")
    named = holds(f"{before} {after[:30]}".replace("_", " "), "secret_identifiers")
    return not (encoded or named or re.fullmatch(_ADDRESS, value))
