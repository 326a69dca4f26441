"""What a tidy leaves, and its index entry, must still make sense to their owner."""

import json
from pathlib import Path

import pytest

from support.homes import read_entries, write_entries
from support.judging import id_of, passages, tidy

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


@pytest.mark.parametrize("opening", ["2026-03-02: fixed", "Status: fixed", "Yesterday fixed"])
def test_a_fact_tied_to_a_log_is_indexed_by_its_own_words(opening, home, hmem):
    write_entries(home, f"{opening} the flaky test and merged PR #412. It happens when Redis drops idle websockets.")
    hmem("tidy", "--save-plan", "plan.json")
    plan = json.loads(Path("plan.json").read_text("utf-8"))
    (step,) = plan["steps"]
    step["action"] = "move"
    Path("plan.json").write_text(json.dumps(plan))
    topics = hmem("tidy", "--plan", "plan.json", "--json").json["index"]["memory"].partition(" for: ")[2]
    assert topics == "Redis."


def test_logs_that_differ_from_each_other_are_no_contradiction(home, hmem):
    write_entries(home, *(f"2026-03-0{day}: fixed bug {day}, merged PR #{day}." for day in range(1, 9)))
    hmem("tidy", "--apply")
    assert "merged" not in " ".join(read_entries(home))


def test_a_pin_leaves_wherever_it_is_repeated(home, hmem):
    others = "Order 94821 and host 10.4821.3 are unrelated."
    write_entries(home, "Alarm PIN is 4821. Use 4821 at the side door too.", others)
    hmem("tidy", "--apply")
    assert "4821" not in read_entries(home)[0]
    assert read_entries(home)[1] == others
    assert "Use 4821" not in hmem("history", "--json").output + (home / "hmem/history/000001.json").read_text("utf-8")


def test_a_rule_keeps_its_subject_and_the_machine_its_details(hmem, home, case):
    case("nearly-full")
    whole = [entry for entry in read_entries(home) if entry.startswith(("Box:", "Caddy config"))]
    hmem("tidy", "--apply")
    assert len(whole) == 2
    assert set(whole) <= set(read_entries(home))


def test_the_index_entry_follows_a_moved_home(hmem, home, case):
    case("nearly-full")
    hmem("tidy", "--apply", "--target", "50")
    *kept, _ = read_entries(home)
    moved = home.rename(home.with_name("new place"))
    assert [finding["kind"] for finding in hmem("audit", "--home", moved, "--json").json["findings"]] == ["pointer"]
    assert [step["action"] for step in hmem("tidy", "--apply", "--home", moved, "--json").json["steps"]] == ["repair"]
    assert read_entries(moved)[:-1] == kept
    assert str(moved / "hmem" / "notes" / "moved") in read_entries(moved)[-1]
    assert hmem("audit", "--home", moved, "--json").json["findings"] == []
