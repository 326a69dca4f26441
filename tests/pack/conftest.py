import shutil

import pytest

from support.hermes import run
from support.homes import REPO


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """What the package is built from, uncommitted work included, as a git repository outside the checkout."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("skills", "templates", "references", "tools"):
        shutil.copytree(REPO / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(REPO / name, folder)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for words in (["init"], ["add", "."], [*author, "commit", "--no-verify", "-m", "Snapshot"]):
        run("git", *words, cwd=folder, check=True)
    return folder
