import json

import pytest

from support.homes import files_under, read_entries, write_entries


@pytest.fixture
def edited(hmem, tmp_path):
    """Save the plan, let `change` edit its steps, and apply it."""

    def apply(change):
        path = tmp_path / "plan.json"
        hmem("tidy", "--save-plan", path)
        plan = json.loads(path.read_text("utf-8"))
        change(plan["steps"])
        path.write_text(json.dumps(plan), "utf-16")
        return hmem("tidy", "--plan", path, "--apply")

    return apply


def step(steps, words):
    return next(step for step in steps if words in step["text"])


def test_keep_merge_and_reroute(case, home, edited):
    case("near-duplicates")

    def change(steps):
        step(steps, "Package manager").update(action="merge", into=step(steps, "Use pnpm")["id"])
        step(steps, "User wants short").update(to="USER.md")
        step(steps, "Newsletter").update(action="move", topic="Mail")

    assert edited(change).code == 0
    assert not [entry for entry in read_entries(home) if entry.startswith(("Package", "User wants", "Newsletter"))]
    assert "User wants short replies without emoji." in read_entries(home, "USER.md")
    assert "Package manager for crumbwell" in (home / "hmem/notes/moved/memory-log.md").read_text("utf-8")
    assert "Newsletter goes out" in (home / "hmem/notes/moved/Mail.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda steps: steps.remove(step(steps, "Thermocouple")), "would lose this text"),
        (lambda steps: step(steps, "Thermocouple").update(text="Logs: /var/lib/kiln."), "would lose this text"),
        (lambda steps: steps.append(steps[0] | {"text": "A new fact."}), "adds nothing"),
        (lambda steps: steps.append(steps[0] | {"entry": 99}), "does not have"),
        (lambda steps: steps[0].update(action="delete"), "must be one of"),
        (lambda steps: steps[0].update(action="merge", into=999), "`into` must be"),
        (lambda steps: step(steps, "8420").update(action="merge", into=step(steps, "9420")["id"]), "contradict"),
    ],
)
def test_a_plan_that_would_lose_or_invent_is_refused(change, cause, case, home, edited):
    case("contradiction")
    before = files_under(home / "memories")
    result = edited(change)
    assert result.code in (1, 2)
    assert cause in result.stderr
    assert files_under(home / "memories") == before


def test_a_plan_made_from_older_files_is_refused(case, home, edited):
    case("nearly-full")
    result = edited(lambda steps: write_entries(home, *read_entries(home), "New."))
    assert (result.code, read_entries(home)[-1]) == (1, "New.")
    assert "has changed since the plan was made" in result.stderr


def test_a_saved_plan_holds_names_and_still_applies(case, home, edited, tmp_path):
    secrets = case("pasted-password")["secrets"]
    assert edited(lambda steps: None).code == 0
    for secret in secrets:
        assert secret not in (tmp_path / "plan.json").read_text("utf-16")
        assert secret in (home / ".env").read_text("utf-8")
