import os
import sys

import pytest
from hermes_cli.env_loader import load_hermes_dotenv

from hmem.base.errors import BadInput, Refused
from hmem.hermes import config, envfile, program
from hmem.hermes.home import Home, find_home

AWKWARD = [
    "a${HOME}b",
    "it's",
    'say "x"',
    "back\\",
    "a\\nb",
    "two\nlines",
    " pad # x ",
    "пароль密码",
    "$",
    "a\\'",
    "${:-}",
]


def test_every_value_comes_back_through_hermes_own_loader(home, monkeypatch):
    variables = {f"HMEM_CASE_{number}_VALUE": value for number, value in enumerate(AWKWARD)}
    envfile.store(Home(home), variables)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    load_hermes_dotenv(hermes_home=home)
    assert {name: os.environ[name] for name in variables} == variables


def test_a_variable_is_never_overwritten_unasked(home):
    (home / ".env").write_text("# mine\nexport A=1\nB=2\n")
    with pytest.raises(Refused, match="not overwritten"):
        envfile.store(Home(home), {"A": "other"})
    envfile.store(Home(home), {"A": "other"}, overwrite=True)
    assert (home / ".env").read_text() == "# mine\nB=2\nA='other'\n"


def test_the_active_profile_is_followed_as_hermes_follows_it(home, monkeypatch):
    (home / "profiles/work").mkdir(parents=True)
    (home / "active_profile").write_text("work\n")
    assert find_home().path == home / "profiles/work"
    assert find_home(home).path == home
    monkeypatch.setenv("HERMES_SESSION_ID", "running")
    assert find_home().path == home


def test_a_missing_profile_is_named(home):
    (home / "active_profile").write_text("gone")
    with pytest.raises(BadInput, match="'gone'"):
        find_home()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("memory:\n  memory_char_limit: lots\n", "whole number"),
        ("memory: [\napi_key: Tall-Heron-4471", "not valid YAML on line"),
        ("memory:\n\tprovider: hmem\n", "with a tab"),
        ("a: " + "[" * 50_000, "32 levels"),
        ("a: &a [x, x]\n" + "".join(f"a{n}: &a [*a, *a]\n" for n in range(40)), "aliases"),
    ],
    ids=["limit", "syntax", "tab", "depth", "aliases"],
)
def test_a_bad_config_names_its_cause(text, cause, home, hmem):
    (home / "config.yaml").write_text(text)
    result = hmem("tidy")
    assert (result.code, cause in result.stderr, "Tall-Heron" in result.output) == (2, True, False)


def test_editing_a_config_keeps_comments_and_line_ends(home):
    path = home / "config.yaml"
    path.write_bytes(b"# top\r\nmemory:\r\n  memory_char_limit: 8000  # by hand\r\n")
    config.edit_config(path, lambda data: data["memory"].update(provider="hmem"))
    assert path.read_bytes() == b"# top\r\nmemory:\r\n  memory_char_limit: 8000  # by hand\r\n  provider: hmem\r\n"


@pytest.mark.skipif(sys.platform == "win32", reason="shell wrappers")
def test_the_interpreter_is_found_behind_the_installers_wrapper(home, tmp_path, monkeypatch):
    python, script, wrapper = tmp_path / "my env/python3", tmp_path / "my env/hermes", tmp_path / "hermes"
    python.parent.mkdir()
    python.touch()
    script.write_text(f"#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n")
    wrapper.write_text(f'#!/usr/bin/env bash\nunset PYTHONPATH\nexec "{script}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert program.interpreter(Home(home)) == python


@pytest.mark.parametrize("text", ["a:\n  b:\n  - x\n", "a:\n  b:\n    - x\n"])
def test_editing_a_config_keeps_its_lists_indented_as_they_were(text, home):
    (home / "config.yaml").write_text(text)
    config.edit_config(home / "config.yaml", lambda data: data.update(c=1))
    assert (home / "config.yaml").read_text() == text + "c: 1\n"
