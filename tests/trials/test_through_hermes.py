"""Each check passes a right run and fails a wrong one. With a scripted model this tests the trials, not the skills."""

import json
import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from bench.trials import runner
from bench.trials.__main__ import KEY_VARIABLE, SCENARIOS, main
from bench.trials.scenario import Stage
from bench.trials.stage import prepare
from support.hermes import hermes_environment, one_certificate
from support.homes import holders
from support.model import NAME, ScriptedModel
from support.trial_scripts import Scripts, add, load, shell

pytestmark = [pytest.mark.host, pytest.mark.skipif(sys.platform == "win32", reason="The trials need a POSIX system.")]

FORKING_DRIVER = Path(__file__).parents[1] / "support" / "trial_driver.py"
KEY = "fake-key-for-trials-0042"


def isolate(patch, model):
    """Hermes comes from an environment of its own, and its only way out is a proxy that refuses."""
    patch.setenv("PATH", str(hermes_environment().bin), prepend=os.pathsep)
    for name, value in {"http_proxy": model.origin, "https_proxy": model.origin, "all_proxy": model.origin}.items():
        patch.setenv(name, value)
        patch.setenv(name.upper(), value)
    for name in ("no_proxy", "NO_PROXY"):
        patch.setenv(name, "127.0.0.1")


@pytest.fixture(scope="module")
def both_runs(tmp_path_factory):
    """Hermes fixes some paths at import, so every scenario is staged in the same folder."""
    stage = Stage(tmp_path_factory.mktemp("trials") / "user")
    start, runs = stage.root.with_name("start"), Scripts(stage.root).runs

    def play(name):
        for folder in (stage.root, start):
            shutil.rmtree(folder, ignore_errors=True)
        prepare(SCENARIOS[name], stage)
        shutil.copytree(stage.root, start, symlinks=True)
        for script in runs[name]:
            shutil.rmtree(stage.root)
            shutil.copytree(start, stage.root, symlinks=True)
            model.play(script)
            outcome = runner.converse(SCENARIOS[name], stage, driver, endpoint, with_pack=True)
            model.raise_script_error()
            yield outcome

    with ScriptedModel() as model, pytest.MonkeyPatch.context() as patch:
        endpoint = runner.Endpoint(model.url, NAME)
        isolate(patch, model)
        patch.setenv("SSL_CERT_FILE", one_certificate())
        prepare(SCENARIOS["no-skill-ram"], stage)
        with runner.launch(stage, 120, FORKING_DRIVER) as driver:
            # The stage must stay in place until Hermes has been imported.
            runner.converse(SCENARIOS["no-skill-ram"], stage, driver, endpoint, with_pack=True)
            yield play


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_check_passes_the_right_run_and_fails_the_wrong_one(name, both_runs):
    right, wrong = both_runs(name)
    checks = [check for turn in SCENARIOS[name].turns for check in turn.checks]
    assert (right.error, wrong.error) == (None, None)
    assert [verdict.check for verdict in right.verdicts] == [verdict.check for verdict in wrong.verdicts] == checks
    assert list(map(str, right.faults)) == [], [item["content"] for item in right.messages if item["role"] == "tool"]
    assert [str(verdict) for verdict in wrong.verdicts if not verdict.fault] == []


def run(model, monkeypatch, *arguments, url=None):
    isolate(monkeypatch, model)
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    command = ["run", "--base-url", url or model.url, "--model", NAME, *map(str, arguments)]
    return CliRunner().invoke(main, command, catch_exceptions=False)


def test_the_table_compares_both_arms_and_the_key_is_nowhere(model, monkeypatch, tmp_path):
    probe = shell(f"command -v hmem || echo absent; echo key=${KEY_VARIABLE}.")
    named = add("The NAS login is curator; its password is in $HMEM_NAS_VALUE.")
    skill = load("memory-discipline")
    model.play([skill, probe, named, f"An endpoint may echo {KEY}.", skill, "I cannot."])
    (other := tmp_path / "others/notes/jotter").mkdir(parents=True)
    (other / "SKILL.md").write_text("---\nname: jotter\ndescription: Jot things down\n---\n\nJot.\n")
    options = "--keep", tmp_path / "kept", "--beside", tmp_path / "others"
    result = run(model, monkeypatch, "--only", "pasted-password", *options)

    assert result.exit_code == 0, result.output
    assert f"Model: {NAME}\n" in result.output
    assert "| pasted-password | pass | fail |\n| Passed | 1 of 1 played | 0 of 1 played |" in result.output
    assert "without the pack: FAIL  turn 1: the login is saved" in result.output
    assert "loads" not in result.output
    assert model.requests[2].result["output"].split() == ["absent", "key=."]
    assert "memory-discipline" in model.requests[0].system
    assert "memory-discipline" not in model.requests[-1].system
    assert all("Jot things down" in request.system for request in model.requests)
    assert KEY not in result.output
    assert holders(tmp_path / "kept", KEY) == []
    refused = json.loads((tmp_path / "kept/pasted-password/without/conversation.json").read_text("utf-8"))
    assert runner.loaded_skills(refused) == set()


class Unauthorised(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"error": {"message": f"Unknown: {self.headers['Authorization']}"}}).encode()
        self.send_response(401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_a_refused_key_is_an_error_not_a_score_and_is_masked(model, monkeypatch, tmp_path):
    monkeypatch.setattr("bench.trials.__main__.ARMS", {"with": True})
    with ThreadingHTTPServer(("127.0.0.1", 0), Unauthorised) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        result = run(model, monkeypatch, "--only", "no-skill-loop", "--keep", tmp_path / "kept", url=url)
        server.shutdown()
    assert result.exit_code == 2
    assert "| no-skill-loop | error |\n| Passed | 0 of 0 played |" in result.output
    assert "Unknown: Bearer" in result.output
    assert KEY not in result.output
    assert holders(tmp_path / "kept", KEY) == []
