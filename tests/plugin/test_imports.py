"""What the plugin takes from the Hermes that it runs in."""

import ast
import json
import sys

import pytest
import yaml

from hmem.base import yamlio
from hmem.base.errors import BadInput
from hmem.base.pack import PACKAGE
from hmem.hermes import staged
from hmem.hermes.home import Home

HERMES = {"agent", "cron", "gateway", "hermes_cli", "hermes_constants", "plugins", "psutil", "tools"}
SHIPPED = {"click", "dateutil", "dotenv", "markdown_it", "ruamel"}
"""By the oldest and the newest Hermes; some by way of uvicorn, croniter and rich."""
OPTIONAL = {"fastapi", "mcp", "pydantic", "numpy", "onnxruntime", "tokenizers"}


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_only_two_files_import_hermes_and_none_needs_a_package_that_it_lacks():
    files = {file.relative_to(PACKAGE).as_posix(): set(imported(file)) for file in PACKAGE.rglob("*.py")}
    assert {name for name, modules in files.items() if modules & HERMES} == {"hermes/inside.py", "plugin/running.py"}
    used = {module for name, modules in files.items() for module in modules}
    assert used - sys.stdlib_module_names - HERMES - OPTIONAL <= SHIPPED


def test_the_manifest_declares_what_the_plugin_registers():
    import hmem

    class Context:
        def __getattr__(self, name):
            if name not in registered:
                raise AttributeError(name)
            return lambda kind=None, *_, **__: registered[name].add(kind)

    registered = {name: set() for name in ("register_hook", "register_middleware", "register_command", "register_tool")}
    hmem.register(Context())
    manifest = yaml.safe_load((PACKAGE / "plugin.yaml").read_bytes())
    assert registered["register_hook"] == set(manifest["provides_hooks"])
    assert registered["register_middleware"] == set(manifest["provides_middleware"])
    assert registered["register_tool"] == set(manifest["provides_tools"])
    assert f'version = "{manifest["version"]}"' in (PACKAGE.parents[1] / "pyproject.toml").read_text("utf-8")


def test_a_staged_write_may_call_its_content_new_text(home):
    (home / "pending" / "memory").mkdir(parents=True)
    payload = {"action": "replace", "old_text": "room 12", "new_text": "Printer is in room 14."}
    (home / "pending" / "memory" / "a.json").write_text(json.dumps({"payload": payload}))
    assert staged.writes(Home(home))[0].operations[0].content == "Printer is in room 14."


@pytest.fixture(params=["C", "Python"])
def parser(request, monkeypatch):
    if request.param == "Python":
        monkeypatch.setattr(yamlio, "CParser", None)


@pytest.mark.parametrize(
    "value",
    [
        "off",
        "y",
        "010",
        "12:30",
        "123e456",
        "_",
        "~",
        "2031-03-04",
        "[http://x, why?]",
        "{a: b}",
        "1\nkey: 2",
        "&a [1]\nb: *a",
    ],
)
def test_yaml_is_read_and_written_as_with_pyyaml(parser, value):
    text = f"key: {value}\n"
    readers = {False: yaml.CSafeLoader, True: yaml.CBaseLoader}
    assert all(yamlio.load_mapping(text, "", strings=how) == yaml.load(text, readers[how]) for how in readers)
    written = yamlio.dump({"key": value})
    assert yaml.safe_load(written) == yaml.safe_load(yamlio.edit(written, "", len)) == {"key": value}


@pytest.mark.parametrize("text", ["a: *lost", "[a]: 1", "a: 1\n---\nb: 2", "a: 'open"])
def test_broken_yaml_is_named(parser, text):
    with pytest.raises(BadInput, match="The header is not valid YAML"):
        yamlio.load_mapping(text, "The header", strings=True)
