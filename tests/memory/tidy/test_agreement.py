"""For any memory: nothing moves without a verdict, and no verdicts lose a sentence. FAULT_SCALE=20 tries many more."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from hmem.hermes import memory_files
from hmem.secrets import finder
from hmem.text import sentences
from support.homes import DATA, files_under, run_hmem, write_entries
from support.judging import lost, passages, tidy

pytestmark = pytest.mark.slow

SCALE = int(os.environ.get("FAULT_SCALE", "1"))
FILES = sorted(DATA.glob("homes*/*/memories/*.md"))
ENTRIES = [
    entry for path in FILES for entry in memory_files.parse(path.read_text("utf-8-sig")) if not finder.find(entry)
]
SENTENCES = [span.text for entry in ENTRIES for span in sentences.split(entry)]
ACTIONS = ["keep", "archive", "other_file", "false_alarm", "same", "conflict", "Fleet", "fleet", "memory", "a/b", None]

# Shrinking a whole home takes minutes.
PHASES = [Phase.explicit, Phase.generate]
near = st.integers(0, len(ENTRIES)).map(lambda start: ENTRIES[start : start + 14])
entry = st.sampled_from(ENTRIES) | st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4).map(" ".join)
memories = st.builds(lambda run, others: [*run, *others], near, st.lists(entry, max_size=10))
examples = settings(
    max_examples=40 * SCALE, derandomize=SCALE == 1, deadline=None, suppress_health_check=HealthCheck, phases=PHASES
)


def start(home, memory, user):
    shutil.rmtree(home)
    (home / "memories").mkdir(parents=True)
    write_entries(home, *memory)
    write_entries(home, *user, file="USER.md")


@examples
@given(memories, st.lists(entry, max_size=4), st.integers(0, 3))
def test_whatever_the_audit_finds_a_plain_tidy_moves_nothing(home, memory, user, in_soul):
    start(home, memory[in_soul:], user)
    (home / "SOUL.md").write_text("\n\n".join(memory[:in_soul]), "utf-8")
    audit, plan = run_hmem("audit", "--json").json, run_hmem("tidy", "--json").json
    assert [step for step in plan["steps"] if "passage" in step] == []
    if any(not passage["judged"] for passage in audit["passages"]):
        assert "--ask" in " ".join(plan["warnings"])


@examples
@given(memories, st.lists(entry, max_size=4), st.sampled_from([1, 60]), st.randoms(use_true_random=False))
def test_no_verdicts_lose_a_sentence(home, memory, user, target, random):
    start(home, memory, user)
    before, ids = files_under(home / "memories"), [passage["id"] for passage in passages()]
    verdicts = {"move": {}}
    names = list(dict.fromkeys([*ids, *(name.partition(".")[0] for name in ids)]))
    firsts = [name for name in ids if random.random() < 0.1] or ids[:1]
    for name in (name for name in names if name not in firsts):
        action = random.choice(ACTIONS)
        if action in ("same", "conflict"):
            verdicts.setdefault(action, []).append([random.choice(firsts), name])
        elif action:
            (verdicts if action in ACTIONS[:4] else verdicts["move"]).setdefault(action, []).append(name)
    verdicts["keep"] = [*verdicts.get("keep", []), *firsts]
    result = tidy("--apply", "--json", "--target", target, **verdicts)
    assert result.code == 0 or "Move more out of it" in result.stderr, result.stderr
    assert lost("\n".join([*memory, *user]), home) == []
    if result.code == 0 and result.json["applied"]:
        assert run_hmem("undo").code == 0
    assert files_under(home / "memories") == before
