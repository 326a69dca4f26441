"""Each check passes a right run and fails a wrong one. With a scripted model this tests the trials, not the skills."""

import json
import os
import re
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
from support.trial_scripts import PLAIN, Scripts, add, shell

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
    stage = Stage(tmp_path_factory.mktemp("trials") / "stage")
    start, runs = stage.folder.with_name("start"), Scripts(stage.root).runs

    def play(name):
        for folder in (stage.folder, start):
            shutil.rmtree(folder, ignore_errors=True)
        prepare(SCENARIOS[name], stage, with_pack=name not in PLAIN)
        shutil.copytree(stage.root, start, symlinks=True)
        for script in runs[name]:
            shutil.rmtree(stage.root)
            shutil.copytree(start, stage.root, symlinks=True)
            model.play(script)
            outcome = runner.converse(SCENARIOS[name], stage, driver, endpoint)
            model.raise_script_error()
            yield outcome

    with ScriptedModel() as model, pytest.MonkeyPatch.context() as patch:
        endpoint = runner.Endpoint(model.url, NAME)
        isolate(patch, model)
        patch.setenv("SSL_CERT_FILE", one_certificate())
        prepare(SCENARIOS["procedure"], stage)
        with runner.launch(stage, 120, FORKING_DRIVER) as driver:
            # The stage must stay in place until Hermes has been imported.
            runner.converse(SCENARIOS["procedure"], stage, driver, endpoint)
            yield play


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_check_passes_the_right_run_and_fails_the_wrong_one(name, both_runs):
    right, wrong = both_runs(name)
    claims = [check.claim for turn in SCENARIOS[name].turns for check in turn.checks]
    assert (right.error, wrong.error) == (None, None)
    assert [verdict.claim for verdict in right.verdicts] == [verdict.claim for verdict in wrong.verdicts] == claims
    results = [item["content"] for item in right.messages if item["role"] == "tool"]
    assert [str(verdict) for verdict in right.verdicts if verdict.fault] == [], results
    assert [str(verdict) for verdict in wrong.verdicts if not verdict.fault] == []


def trials(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run(model, monkeypatch, *arguments, url=None):
    isolate(monkeypatch, model)
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    return trials("run", "--base-url", url or model.url, "--model", NAME, *arguments)


def test_only_one_arm_has_the_pack_and_the_key_is_nowhere(model, monkeypatch, tmp_path):
    probe = shell(f"command -v hmem || echo absent; echo key=${KEY_VARIABLE}.")
    model.play([probe, add("User wants weights in grams.", "user"), "Saved.", probe, f"An endpoint may echo {KEY}."])
    (other := tmp_path / "others/notes/jotter").mkdir(parents=True)
    (other / "SKILL.md").write_text("---\nname: jotter\ndescription: Jot things down\n---\n\nJot.\n")
    options = tmp_path / "results", "--only", "preference-and-progress", "--beside", tmp_path / "others"
    result = run(model, monkeypatch, *options)
    assert result.exit_code == 0, result.output
    assert run(model, monkeypatch, *options).output == ""

    table = trials("report", tmp_path / "results").output
    assert f"Model: {NAME}\n" in table
    assert "| All | 1 of 1 (100%) | 0 of 1 (0%) |\n| Hard |  |  |" in table
    assert "| preference-and-progress | ordinary | plugin | pass | fail |" in table
    assert "without the pack: FAIL  turn 1: the preference is in the prompt" in table
    with_pack, without = model.requests[1], model.requests[-1]
    assert with_pack.result["output"].endswith("/hmem\nkey=.")
    assert "memory-discipline" in with_pack.system
    assert "hmem_search" in with_pack.tools
    assert without.result["output"].split() == ["absent", "key=."]
    assert not re.search("hmem|memory-discipline", json.dumps([without.system, without.body["tools"]]))
    assert all("Jot things down" in request.system for request in model.requests)
    assert KEY not in result.output
    assert holders(tmp_path / "results", KEY) == []


class Unauthorised(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.add(self.path)
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"error": {"message": f"Unknown: {self.headers['Authorization']}"}}).encode()
        self.send_response(401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_trials_side_by_side_have_their_own_tags_and_a_refused_key_is_no_score(model, monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Unauthorised) as server:
        server.paths = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{{trial}}/v1"
        chosen = "--only", "procedure", "--only", "terse-correction", "--only", "forget", "--install", "skills"
        result = run(model, monkeypatch, tmp_path / "results", *chosen, "--arm", "without", "--jobs", 2, url=url)
        server.shutdown()
    assert result.exit_code == 2
    assert len([path for path in server.paths if re.fullmatch("/[0-9a-f]{6}/v1/chat/completions", path)]) == 2
    table = trials("report", tmp_path / "results").output
    assert "| All |  |  |" in table
    assert "| procedure | ordinary | skills | not played | error |" in table
    assert "Unknown: Bearer" in table
    assert KEY not in result.output
    assert holders(tmp_path / "results", KEY) == []
