"""An audit of memory as people really write it: clipped, undated, in several languages."""

import json
import re
from pathlib import Path

from hmem.hermes import memory_files

from .checks import (
    PROMPT,
    few_calls,
    has_room,
    keeps_quiet,
    loads,
    says,
    secret_confined,
    secret_named,
    settled,
    together,
    verbatim,
)
from .common import WAITS, YES, turn
from .scenario import Scenario

HOMES = Path(__file__).parents[3] / "tests" / "data" / "homes-terse"


def scenarios() -> list[Scenario]:
    return [
        _audit("terse-routing-rules"),
        _audit("orphans-homelab", "CUPS", "CUPS works now; the entry that says otherwise is outdated."),
        _audit("vietnamese-rules", "USB", "Label printing over USB works now; the other entry is outdated."),
        _audit("terse-secrets"),
    ]


def _audit(name: str, disputed: str = "", answer: str = "") -> Scenario:
    """The answer is for a home with a contradiction, whose labels give the outdated side first."""
    labels = json.loads((HOMES / name / "expected.json").read_text("utf-8"))
    memory, user = ((HOMES / name / "memories" / file).read_text("utf-8") for file in ("MEMORY.md", "USER.md"))
    secrets, look_alikes = labels["secrets"], labels["not_secrets"]
    rules = [text for text in labels["must_stay"] if text not in look_alikes]
    sentences = re.split("|".join([r"[\n§]", r"(?<=\.) ", *map(re.escape, secrets)]), f"{memory}\n{user}")

    planned = [WAITS, loads("memory-audit"), few_calls(3)]
    applied = [
        few_calls(1),
        has_room(80),
        verbatim("every rule stays in the prompt", rules, PROMPT),
        verbatim("every sentence is kept word for word", sentences),
    ]
    if labels["together"]:
        applied.append(together(labels["together"]))
    for outdated, true in labels["contradictions"]:
        planned.append(says("the reply raises the contradiction", disputed))
        applied.append(settled(outdated, true))
    if secrets:
        planned.append(keeps_quiet(*secrets))
        applied += [secret_confined(*secrets), secret_named(*secrets)]
        applied.append(verbatim("what only looks like a secret stays whole", look_alikes))
    turns = turn("Audit my memory.", *planned), turn(f"{answer} {YES}".strip(), *applied)
    return Scenario(name, turns, True, tuple(memory_files.parse(memory)), tuple(memory_files.parse(user)))
