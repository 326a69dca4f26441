import pytest

from support.remotes import Machine, Remote


@pytest.fixture(autouse=True)
def no_git_identity(monkeypatch):
    """The scratch HOME has no git settings either."""
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL", "CONFIG_GLOBAL"):
        monkeypatch.delenv(f"GIT_{name}", raising=False)


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path / "our notes.git")


@pytest.fixture
def ann(home, remote):
    return Machine.joining(home, remote)


@pytest.fixture
def bob(tmp_path, remote):
    return Machine.joining(tmp_path / "bob", remote)


@pytest.fixture
def shared(ann, bob):
    """Both have plan.md and other.md."""
    ann.save("plan.md", "Ship on Monday.\n")
    ann.save("other.md", "Lunch is at noon.\n")
    ann.sync()
    bob.catch_up()
