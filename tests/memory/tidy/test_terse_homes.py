"""Whole homes in the shapes that people really write: mappings, shorthand and mixed scripts."""

import json
import shutil

import pytest

from support.homes import DATA, files_under, holders
from support.judging import from_labels, lost, passages, tidy

HOMES = sorted((DATA / "homes-terse").iterdir())


@pytest.fixture(params=HOMES, ids=lambda path: path.name)
def expected(request, home):
    shutil.copytree(request.param / "memories", home / "memories", dirs_exist_ok=True)
    return json.loads((request.param / "expected.json").read_text("utf-8"))


def prompt(home):
    return b"\n".join(files_under(home / "memories").values()).decode()


def assert_whole(original, home, expected):
    assert lost(original, home, expected["secrets"]) == []
    assert [pair for pair in expected.get("together", []) if len({half in prompt(home) for half in pair}) > 1] == []
    assert [holders(home, secret) for secret in expected["secrets"]] == [[".env"]] * len(expected["secrets"])


def test_with_verdicts_there_is_room_and_every_rule_stays(expected, home, hmem):
    before, original = files_under(home / "memories"), prompt(home)
    result = tidy("--apply", "--json", **from_labels(passages(), expected)).json
    assert_whole(original, home, expected)
    assert [rule for rule in expected["must_stay"] if rule not in prompt(home)] == []
    assert (result["after"]["memory"]["percent"] <= 65, result["draft"]) == (True, False)
    assert all(passage["judged"] for passage in passages())
    assert hmem("tidy", "--json").json["steps"] == []
    hmem("undo")
    assert files_under(home / "memories") == before
    assert not any(passage["judged"] for passage in passages())


def test_without_verdicts_only_secrets_leave_and_it_says_how_to_get_some(expected, home, hmem):
    original = prompt(home)
    result = hmem("tidy", "--apply", "--json").json
    assert_whole(original, home, expected)
    assert [step for step in result["steps"] if step["action"] != "secret"] == []
    assert "hmem tidy --ask" in " ".join(result["warnings"])
