import re

import pytest

from hmem import api
from support.homes import REPO, read_entries, write_entries


def test_the_pages_example_runs(home, capsys):
    write_entries(home, "Never fire the kiln at night.")
    exec(re.search(r"```python\n(.*?)```", (REPO / "references/api.md").read_text("utf-8"), re.DOTALL)[1])
    assert "The kiln is booked on Fridays" in capsys.readouterr().out
    assert ([passage["judged"] for passage in api.audit().passages], api.search("booked")) == ([True], [])


def test_another_home_is_tidied_only_on_request_and_undone(home, tmp_path):
    (tmp_path / "memories").mkdir()
    write_entries(tmp_path, "Keep this.", "Drop this.")
    verdicts = {"archive": [api.audit(home=tmp_path).passages[1]["id"]]}
    assert (api.tidy(verdicts, home=tmp_path).change, len(read_entries(tmp_path))) == (None, 2)
    change = api.tidy(verdicts, apply=True, home=tmp_path).change
    assert read_entries(tmp_path) == ["Keep this."]
    assert (api.undo(change, home=tmp_path).change.id, len(read_entries(tmp_path))) == (change, 2)


def test_a_fact_is_corrected():
    old = api.remember("The hourly rate for Brasswick is 70 euros")
    assert [one.id for one in api.remember("The hourly rate for Brasswick is 85 euros").similar] == [old.id]
    api.remember("The hourly rate for Brasswick is 90 euros", replaces=old.id)
    assert [hit.status for hit in api.search("hourly rate") if "70" in hit.text] == ["retired"]


def test_failures_are_ours_and_a_guest_cannot_tidy(monkeypatch):
    with pytest.raises(api.BadInput, match="no verdict `delete`"):
        api.tidy({"delete": ["m222"]})
    monkeypatch.setenv("HMEM_AUDIENCE", "user:telegram:7")
    with pytest.raises(api.Refused, match="Only the owner"):
        api.tidy()
