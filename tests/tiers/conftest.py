import shutil

import pytest

from support.homes import DATA


@pytest.fixture
def keep(hmem):
    """Capture and approve; returns the id."""

    def run(text, *options):
        captured = hmem("capture", "--text", text, *options, "--json")
        assert captured.code == 0, captured.output
        approved = hmem("approve", captured.json["id"], "--yes")
        assert approved.code == 0, approved.output
        return captured.json["id"]

    return run


@pytest.fixture
def omh_store(home):
    """A store that OMH 1.0.7 wrote, at its usual place."""
    return shutil.copytree(DATA / "omh-store", home.parent / ".omh")
