import pytest

from hmem.host import program


@pytest.fixture
def no_hermes(monkeypatch):
    """Hermes's filter has tests of its own, and starting it for every command is slow."""
    monkeypatch.setattr(program, "interpreter", lambda home: None)
