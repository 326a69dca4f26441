"""`hmem mcp`, driven by the SDK's own client in the version that each release of Hermes pins."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from hmem.conversation import tool_schemas
from support.hermes import run, tool_environment
from support.homes import REPO, holders, write_entries

SECRET = "Tr0ub4dor&3x"


@pytest.fixture(params=["1.26.0", "2.2.0"])
def client(request):
    needed = tomllib.loads((REPO / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    python = tool_environment("mcp", f"mcp=={request.param}", *needed).python

    def talk(*calls, cwd=None):
        words = (python, "-P", Path(__file__).with_name("client.py"), python, "-m", "hmem.cli", "mcp")
        variables = os.environ | {"PYTHONPATH": str(REPO / "tools")}
        return run(*words, stdin=json.dumps(calls), env=variables, cwd=cwd, check=True).json

    return talk


@pytest.mark.host
def test_a_client_gets_the_rules_and_the_agents_tools_in_its_own_workspace(client, hmem, keep, home, tmp_path):
    write_entries(home, "Never push to main.", f"The NAS password is {SECRET}")
    keep("Answer in British English.", "--tier", "system", "--label", "style")
    here, there = tmp_path / "here", tmp_path / "there"
    for folder in (here, there):
        run("git", "init", "-q", folder, check=True)

    said = client(
        ("hmem_rules", {}),
        ("hmem_remember", {"text": "Staging listens on port 5433.", "scope": "workspace"}),
        ("hmem_search", {"query": "staging port"}),
        ("hmem_remember", {"text": "The router password is Heron-2208-vq"}),
        ("hmem_remember", {"text": "Be loud.", "kind": "explicit"}),
        ("hmem_approve", {}),
        ("hmem_search", {}),
        cwd=here,
    )

    assert said["tools"].keys() == {"hmem_rules", *(tool["name"] for tool in tool_schemas.TOOLS)}
    assert said["tools"]["hmem_remember"]["inputSchema"]["required"] == ["text"]
    assert [answer["failed"] for answer in said["answers"]] == [False, False, False, True, False, True, True]
    rules, _, found, refusal, proposal, *_ = (answer["text"] for answer in said["answers"])
    assert ("Never push to main." in rules, "British English" in rules, rules in said["instructions"]) == (True,) * 3
    assert ("5433" in found, json.loads(proposal)["status"]) == (True, "pending")
    assert SECRET not in json.dumps(said)
    assert "Heron" not in refusal
    assert not holders(home, "Heron-2208-vq")

    elsewhere = client(("hmem_search", {"query": "staging port"}), ("hmem_rules", {}), cwd=there)
    assert not any(word in json.dumps(elsewhere) for word in ("5433", "Be loud"))


def test_it_serves_nobody_but_the_owner(hmem, monkeypatch):
    monkeypatch.setenv("HMEM_AUDIENCE", "user:telegram:7")
    result = hmem("mcp")
    assert (result.code, "Only the owner" in result.stderr) == (1, True)


def test_without_the_sdk_it_names_the_extra(hmem, monkeypatch):
    monkeypatch.setattr("hmem.cli.mcp.find_spec", lambda name: None)
    result = hmem("mcp")
    assert (result.code, "[mcp]" in result.stderr) == (1, True)
