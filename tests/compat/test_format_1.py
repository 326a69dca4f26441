"""A store, a vault and JSON output of format 1, frozen. Every release must open them whole; never regenerate them."""

import json
import shutil

import pytest

from support.homes import DATA, files_under

FROZEN = DATA / "format-1"
CALLS = json.loads((FROZEN / "calls.json").read_text("utf-8"))
GUEST_NOTE = next(FROZEN.rglob("guest-locker.md")).relative_to(FROZEN / "hermes/hmem/notes").as_posix()
# A release may reword these or judge them better, and git keeps no file times.
FREE = {"message", "remedy", "reason", "summary", "score", "warnings", "error", "modified"}


@pytest.fixture(autouse=True)
def frozen(home, monkeypatch):
    shutil.copytree(FROZEN / "hermes", home, dirs_exist_ok=True)
    shutil.copytree(FROZEN / "vault", home.parent / "vault")
    for name, value in {"HMEM_NOW": "2026-03-02T09:10:00+00:00", "USER": "owner", "LOGNAME": "owner"}.items():
        monkeypatch.setenv(name, value)


def differences(old, new, exact, at=""):
    """New fields are welcome. Where values are not `exact`, each old field must still be there with its type."""
    if type(old) is not type(new) and not (old is None and not exact):
        yield f"{at}: {old!r} became {new!r}"
    elif isinstance(old, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], exact and key not in FREE, f"{at}.{key}")
            else:
                yield f"{at}.{key} is gone"
    elif isinstance(old, list) and not exact:
        for item in old:
            if all(list(differences(item, other, exact)) for other in new):
                yield f"{at}: nothing has the shape of {item!r}"
    elif isinstance(old, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, exact, f"{at}[{number}]")
    elif exact and old != new:
        yield f"{at}: {old!r} became {new!r}"


@pytest.mark.parametrize("call", CALLS, ids=lambda call: " ".join(call["arguments"]))
def test_the_json_output_still_matches(call, hmem, home):
    result = hmem(*call["arguments"], "--json", stdin="typed-in-value")
    output = json.loads(result.stdout.replace(str(home.parent), "~"))
    expected = call["output"]
    if call["arguments"] == ["audit"]:
        # Its contradiction is between a Chinese and an English sentence, which only a judge can see.
        expected = expected | {"findings": [one for one in expected["findings"] if one["kind"] != "contradiction"]}
    assert (result.code, list(differences(expected, output, call["exact"]))) == (call["exit"], [])


@pytest.mark.parametrize(
    ("new", "faults"),
    [({"a": [1], "b": 2}, 0), ({"a": [2]}, 1), ({"a": ["1"]}, 1), ({"a": []}, 1), ({}, 1)],
)
def test_the_comparison_allows_only_additions(new, faults):
    assert len(list(differences({"a": [1]}, new, exact=True))) == faults


def test_reading_changes_no_note(hmem, home):
    before = files_under(home / "hmem" / "notes")
    for arguments in (["status"], ["audit"], ["search", "kiln"], ["review"], ["history"], ["task", "list"]):
        assert hmem(*arguments).stdout
    assert files_under(home / "hmem" / "notes") == before


def test_the_whole_history_can_be_undone(hmem, home):
    changes = hmem("history", "--json", "-n", 100).json["changes"]
    for change in changes:
        assert hmem("undo", change["id"]).code == 0
    assert files_under(home / "memories") == files_under(FROZEN / "original")
    assert [name for name in files_under(home / "hmem" / "notes") if "Tasks" not in name] == [GUEST_NOTE]


def test_a_guests_note_is_theirs_alone(hmem, monkeypatch):
    assert hmem("read", "Guest locker").code == 1
    monkeypatch.setenv("HMEM_AUDIENCE", "user:telegram:7")
    assert hmem("read", "Guest locker", "--json").json["text"] == "The guest keeps locker 12."
