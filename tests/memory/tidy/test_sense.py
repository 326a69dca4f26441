"""What a tidy leaves, and its index entry, must still make sense to their owner."""

import json
from pathlib import Path

import pytest

from support.homes import read_entries, write_entries
from support.judging import from_labels, id_of, passages, tidy

DOCUMENT = """\
# Memory

## Falcon
### Gotchas
- Webhooks arrive out of order
- The sandbox ignores tax IDs

---

## Heron
### Gotchas
- Push messages expire after 28 days

## Servers
| Host | Purpose |
|---|---|
| atlas | build runner |

## How to restore a backup
1. Stop the app
2. Load the dump
3. Start the app

```bash
./restore.sh
```
"""


def test_a_document_keeps_its_sections_tables_and_code_together(home, hmem):
    write_entries(home, DOCUMENT)
    assert hmem("tidy", "--apply").code == 0
    assert read_entries(home)[:-1] == [
        "Memory > Falcon > Gotchas: Webhooks arrive out of order",
        "Falcon > Gotchas: The sandbox ignores tax IDs",
        "Heron > Gotchas: Push messages expire after 28 days",
        "Servers:\n| Host | Purpose |\n|---|---|\n| atlas | build runner |",
    ]
    assert "3. Start the app\n\n```bash\n./restore.sh\n```" in passages()[-1]["text"]


def test_top_level_headings_are_sections_when_there_are_several(home, hmem):
    write_entries(home, "# Falcon\n- Written in Go\n- Talks to Stripe\n# Heron\n- Written in Dart")
    hmem("tidy", "--apply")
    assert read_entries(home) == ["Falcon: Written in Go", "Falcon: Talks to Stripe", "Heron: Written in Dart"]


@pytest.mark.parametrize(("label", "kept"), [("Printer", "Printer: "), ("2026-03-02", ""), ("Status", "")])
def test_a_fact_keeps_the_subject_of_the_log_before_it_but_not_its_date(label, kept, home, hmem):
    fact = "Duplex needs the IPP driver."
    write_entries(home, f"{label}: fixed the jam today, PR #12 merged. {fact}")
    tidy("--apply", archive=[id_of("jam")])
    assert read_entries(home)[0] == kept + fact


def test_a_judge_is_warned_when_the_rest_of_an_entry_may_lose_its_subject(home):
    write_entries(home, "Fixed the flaky socket test. It fails when Redis is idle.", "Printer: unjammed. It is A3.")
    socket = id_of("socket")
    warnings = tidy("--json", archive=[socket, id_of("unjammed")]).json["warnings"]
    assert [warning.split()[0] for warning in warnings] == [socket]


@pytest.mark.parametrize(("opening", "topic"), [("Sockets: ", "Sockets"), ("2026-03-02: ", "Other notes")])
def test_a_move_with_no_topic_goes_under_its_entrys_label(opening, topic, home, hmem):
    write_entries(home, f"{opening}the test fails when Redis drops idle websockets.")
    hmem("tidy", "--save-plan", "plan.json")
    plan = json.loads(Path("plan.json").read_text("utf-8"))
    plan["steps"][0]["action"] = "move"
    Path("plan.json").write_text(json.dumps(plan))
    assert hmem("tidy", "--plan", "plan.json", "--json").json["index"]["memory"].endswith(f" for: {topic}.")


def test_a_pin_leaves_wherever_it_is_repeated(home, hmem):
    others = "Order 94821 and host 10.4821.3 are unrelated."
    write_entries(home, "Alarm PIN is 4821. Use 4821 at the side door too.", others)
    hmem("tidy", "--apply")
    assert "4821" not in read_entries(home)[0]
    assert read_entries(home)[1] == others
    assert "Use 4821" not in hmem("history", "--json").output + (home / "hmem/history/000001.json").read_text("utf-8")


def test_the_index_entry_follows_a_moved_home(hmem, home, case):
    expected = case("nearly-full")
    tidy("--apply", **from_labels(passages(), expected))
    *kept, _ = read_entries(home)
    moved = home.rename(home.with_name("new place"))
    assert [finding["kind"] for finding in hmem("audit", "--home", moved, "--json").json["findings"]] == ["pointer"]
    assert [step["action"] for step in hmem("tidy", "--apply", "--home", moved, "--json").json["steps"]] == ["repair"]
    assert read_entries(moved)[:-1] == kept
    assert str(moved / "hmem" / "notes" / "moved") in read_entries(moved)[-1]
    assert hmem("audit", "--home", moved, "--json").json["findings"] == []
