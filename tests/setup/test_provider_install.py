"""hmem install --provider, and hmem uninstall."""

import pytest
import yaml

from support.homes import files_under

CONFIG = """\
# My settings
model:
  default: "some-model"  # the cheap one
memory:
  # Kept small on purpose
  memory_char_limit: 1800
  provider: holographic  # for now
plugins:
  enabled:
    - other  # needed at work
"""


def test_another_provider_is_named_and_replaced_only_on_request(hmem, home):
    (home / "config.yaml").write_text(CONFIG)
    before = files_under(home)
    refused = hmem("install", "--provider")
    assert (refused.code, files_under(home)) == (1, before)
    assert "holographic" in refused.output
    assert hmem("install", "--provider", "--replace", "--json").json["provider"]["replaced"] == "holographic"
    text = (home / "config.yaml").read_text()
    assert text.count("#") == CONFIG.count("#")
    assert yaml.safe_load(text)["memory"]["provider"] == "hmem"
    assert yaml.safe_load(text)["plugins"]["enabled"] == ["other", "hmem"]
    assert hmem("install", "--provider", "--json").json["provider"]["status"] == "current"
    note = hmem("remember", "Tulips go in during October.", "--json").json
    assert hmem("uninstall", "--json").json["provider"]["active"] == "holographic"
    assert (home / "config.yaml").read_text() == CONFIG
    assert (home / "hmem" / "notes" / note["path"]).exists()
    assert not (home / "plugins" / "hmem").exists()


@pytest.mark.parametrize("config", ["# Mine\nmodel: x\n", "model: x\r\nmemory:\r\n  provider: ''\r\n"])
def test_uninstall_leaves_the_config_as_it_was(hmem, home, config):
    (home / "config.yaml").write_bytes(config.encode())
    assert hmem("install", "--provider").code == hmem("uninstall").code == 0
    assert (home / "config.yaml").read_bytes() == config.encode()


def test_a_provider_chosen_since_and_an_edited_plugin_both_stay(hmem, home):
    hmem("install", "--provider")
    (home / "config.yaml").write_text("memory:\n  provider: honcho\n")
    (home / "plugins" / "hmem" / "mine.txt").write_text("mine")
    plugin = hmem("uninstall", "--json").json["provider"]
    assert (plugin["status"], plugin["active"]) == ("kept", "honcho")
    assert (home / "plugins" / "hmem" / "mine.txt").exists()


def test_an_untouched_copy_is_updated(hmem, home, monkeypatch, tmp_path):
    hmem("install", "--provider")
    (tmp_path / "conversation").mkdir()
    (tmp_path / "conversation" / "session.py").write_text("# The next release\n")
    monkeypatch.setattr("hmem.setup.plugin_copy.PACKAGE", tmp_path)
    assert hmem("install", "--provider", "--json").json["provider"]["status"] == "updated"
    assert list(files_under(home / "plugins" / "hmem")) == [".installed-by-hmem", "conversation/session.py"]


@pytest.mark.parametrize("config", ["memory: [", "memory: on\n", "plugins:\n  enabled: other\n"])
def test_a_config_that_cannot_be_edited_is_left_alone(hmem, home, config):
    (home / "config.yaml").write_text(config)
    assert hmem("install", "--provider").code == 2
    assert files_under(home) == {"config.yaml": config.encode()}
