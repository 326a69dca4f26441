"""How well secrets are told from ordinary text: python -m bench.secret_finding CASES... [--misses] [--rival].

Scores the cases as a conversation's transcript would store them, and counts the alarms in Python's standard library.
--rival adds detect-secrets, which must be installed. Its verification stays off, so it makes no network call.
"""

import argparse
import random
import re
import string
import sysconfig
import tempfile
import time
import tokenize
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from hmem.conversation.secrets_seen import SecretsSeen
from hmem.hermes.home import Home
from hmem.secrets import finder

ALPHABETS = {
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "low": string.ascii_lowercase + string.digits,
    "UP": string.ascii_uppercase + string.digits,
    "mix": string.ascii_letters + string.digits,
    "b64:": string.ascii_letters + string.digits + "+/",
}
NOT_SOURCE = {"test", "tests", "idle_test", "site-packages"}


class Case(NamedTuple):
    turns: list[str]
    """The last is the user's, and the speakers take turns."""
    values: list[str]


def read(path: Path) -> list[Case]:
    """See the README beside the cases for their notation."""
    lines = [line for line in path.read_text("utf-8").splitlines() if not re.fullmatch(r"# [a-z ]+|", line)]
    texts = [_filled(line).replace("⏎", "\n") for line in lines]
    return [Case(re.sub("[⟦⟧]", "", text).split(" ⇢ "), re.findall("(?s)⟦(.*?)⟧", text)) for text in texts]


def _filled(line: str) -> str:
    chance = random.Random(line)
    line = re.sub(r"\{(BEGIN|END):([A-Z ]*)\}", r"-----\1 \2PRIVATE KEY-----", line)
    line = re.sub(r"\{uuid\}", lambda _: str(uuid.UUID(int=chance.getrandbits(128), version=4)), line)
    blank = rf"\{{({'|'.join(ALPHABETS)})(\d+)\}}"
    return re.sub(blank, lambda match: "".join(chance.choices(ALPHABETS[match[1]], k=int(match[2]))), line)


def stored(turns: list[str], home: Home) -> list[str]:
    overheard = SecretsSeen(home)
    for at, turn in enumerate(turns):
        overheard.hear(turn, turns[at - 1] if at and (len(turns) - at) % 2 else "")
    return overheard.mask_all(turns)


def is_right(case: Case, kept: list[str]) -> bool:
    """No run of eight characters is left of any value; or, with no value, nothing has changed."""
    if not case.values:
        return kept == case.turns
    parts = {value[at : at + 8] for value in case.values for at in range(max(1, len(value) - 7))}
    return not any(part in text for part in parts for text in kept)


def library() -> Iterator[Path]:
    root = Path(sysconfig.get_path("stdlib"))
    return (path for path in sorted(root.rglob("*.py")) if NOT_SOURCE.isdisjoint(path.relative_to(root).parts))


def source(path: Path) -> str:
    with tokenize.open(path) as file:
        return file.read()


def rival_alarms(text: str, folder: Path) -> list[tuple[int, str]]:
    from detect_secrets.core.scan import scan_file  # type: ignore[import-not-found,unused-ignore]
    from detect_secrets.settings import default_settings  # type: ignore[import-not-found,unused-ignore]

    path = folder / ("source.py" if folder.name == "library" else "pasted.txt")
    path.write_text(text, "utf-8")
    with default_settings() as settings:
        settings.disable_filters("detect_secrets.filters.common.is_ignored_due_to_verification_policies")
        return sorted({(found.line_number, found.secret_value or "") for found in scan_file(str(path))})


def rival_stored(case: Case, folder: Path) -> list[str]:
    """It reports lines and masks nothing, so an alarm anywhere in a case counts as catching all of it."""
    return [] if rival_alarms("\n".join(case.turns) + "\n", folder) else case.turns


def score(name: str, cases: list[Case], keep: Callable[[Case], list[str]], misses: bool) -> None:
    results = [(case, kept, is_right(case, kept)) for case in cases for kept in [keep(case)]]
    for what, secret in (("secrets kept out", True), ("ordinary texts whole", False)):
        rights = [right for case, _, right in results if bool(case.values) == secret]
        print(f"{name}: {what}: {sum(rights)} of {len(rights)} ({sum(rights) / max(1, len(rights)):.1%})")
    for case, kept, right in results if misses else ():
        if not right:
            print("  missed" if case.values else "  damaged", repr(" ⇢ ".join(kept))[:300])


def count(name: str, alarms: Callable[[str], list[str]], misses: bool) -> None:
    texts = [source(path) for path in library()]
    found, lines = [alarm for text in texts for alarm in alarms(text)], sum(text.count("\n") for text in texts)
    print(f"{name}: {len(found)} in {lines:,} lines of the standard library, {1e5 * len(found) / lines:.1f} in 100,000")
    for alarm in found if misses else ():
        print("  ", repr(alarm))


def our_alarms(text: str, sure: bool) -> list[str]:
    return [text[max(0, one.start - 50) : one.end] for one in finder.find(text) if one.sure == sure]


def masking_time(home: Home, tokens: int) -> float:
    """CPU seconds to hear and mask a log in which every line has a token of its own."""
    log = "".join(f'"GET /v1/items?access_token={uuid.uuid4().hex} HTTP/1.1" 200 512\n' for _ in range(tokens))
    began = time.process_time()
    stored([log, "my db password is Zq81mmvPa4xe"], home)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each mistake")
    parser.add_argument("--rival", action="store_true", help="score detect-secrets too")
    parser.add_argument("--cases-only", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Home(Path(scratch)), Path(scratch, "library")
        folder.mkdir()
        for path in given.cases:
            score(path.name, read(path), lambda case: stored(case.turns, home), given.misses)
            if given.rival:
                score(f"{path.name}, detect-secrets", read(path), lambda case: rival_stored(case, home.path), False)
        if given.cases_only:
            return
        count("sure alarms", lambda text: our_alarms(text, sure=True), given.misses)
        count("doubtful alarms", lambda text: our_alarms(text, sure=False), given.misses)
        if given.rival:
            count("detect-secrets", lambda text: [value for _, value in rival_alarms(text, folder)], False)
        small, large = masking_time(home, 1000), masking_time(home, 10_000)
        print(f"ten times the log and the tokens take {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
