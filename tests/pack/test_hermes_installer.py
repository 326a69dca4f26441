"""Hermes's own scanner and installer, on every skill in the pack. The installer exits 0 on failure, so files decide."""

import json
import os
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import frontmatter
import pytest

from support.hermes import run
from support.homes import REPO
from support.pack import NAMES, SKILLS, differing

pytestmark = pytest.mark.host

TAP = "someone/pack"

# The real command line, in one process. Public catalogues are left out, and GitHub's API is the loopback server.
COMMANDS = """
import json, sys, httpx
from hermes_cli.main import main
from tools import skills_hub

origin, source, commands = sys.argv[1:]
router, get = skills_hub.create_source_router, httpx.get
skills_hub.GitHubSource.DEFAULT_TAPS = []
skills_hub.create_source_router = lambda *a, **k: [s for s in router(*a, **k) if s.source_id() == source]
httpx.get = lambda url, **options: get(url.replace("https://api.github.com", origin), **options)
for words in json.loads(commands):
    sys.argv = ["hermes", "skills", *words]
    main()
"""


class Checkout(SimpleHTTPRequestHandler):
    """Serves skills/ as plain files, and through the three calls of GitHub's API that a tap uses."""

    def do_GET(self):
        route = self.path.partition("?")[0].removeprefix(f"/repos/{TAP}")
        if route == "":
            self.send_json({"default_branch": "main"})
        elif route == "/git/trees/main":
            paths = [path.relative_to(REPO).as_posix() for path in SKILLS.rglob("*") if path.is_file()]
            self.send_json({"sha": "0" * 40, "tree": [{"path": path, "type": "blob"} for path in paths]})
        elif route == "/contents/skills":
            self.send_json([{"name": name, "type": "dir"} for name in NAMES])
        else:
            self.path = route.removeprefix("/contents").removeprefix("/skills")
            super().do_GET()

    def send_json(self, value):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def origin():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Checkout, directory=SKILLS)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_scanner_finds_nothing_in_any_skill(hermes, tmp_path):
    (tmp_path / "SKILL.md").write_text("Keep it in ~/.hermes/.env")
    source = """
        import sys
        from pathlib import Path
        from tools.skills_guard import scan_skill
        result = [[str(finding) for finding in scan_skill(Path(path), "community").findings] for path in sys.argv[1:]]
    """
    control, *findings = hermes.evaluate(source, tmp_path, *(SKILLS / name for name in NAMES))
    assert control
    assert dict(zip(NAMES, findings, strict=True)) == {name: [] for name in NAMES}
    assert not list(SKILLS.rglob(".*")), "an ignore file would hide findings"


def test_each_skill_arrives_whole_by_url_shows_its_whole_trigger_and_can_be_removed(hermes, home, origin):
    hermes.configure(security={"allow_private_urls": True})
    installs = [["install", f"{origin}/skills/{name}/SKILL.md", "--yes"] for name in NAMES]
    output = hermes.python(COMMANDS, origin, "url", json.dumps(installs)).output
    assert differing(home / "skills") == [], output

    index = hermes.chat("Hello", ["Hello."])[0].system
    for name in NAMES:
        assert f"{name}: {frontmatter.load(SKILLS / name / 'SKILL.md')['description']}" in index

    removals = [["uninstall", name] for name in NAMES]
    hermes.python(COMMANDS, origin, "url", json.dumps(removals), stdin="y\n" * len(NAMES))
    assert [name for name in NAMES if (home / "skills" / name).exists()] == []


def test_a_tap_finds_and_installs_each_skill(hermes, home, origin):
    searches = [["search", name, "--source", "github", "--json"] for name in NAMES]
    found = hermes.python(COMMANDS, origin, "github", json.dumps([["tap", "add", TAP], *searches])).stdout
    identifiers = [f"{TAP}/skills/{name}" for name in NAMES]
    assert [identifier for identifier in identifiers if identifier not in found] == []

    installs = [["install", identifier, "--yes"] for identifier in identifiers]
    output = hermes.python(COMMANDS, origin, "github", json.dumps([*installs, ["tap", "remove", TAP]])).output
    assert differing(home / "skills") == [], output
    assert TAP not in (home / "skills" / ".hub" / "taps.json").read_text()


@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
@pytest.mark.parametrize("other", ["ln", "cp"], ids=["copy", "link"])
def test_the_copy_and_link_commands_in_install_md_work(hermes, home, other):
    block = re.search(r"## Copy or link.+?```sh\n(.+?)```", (REPO / "INSTALL.md").read_text("utf-8"), re.DOTALL)[1]
    script = "\n".join(line for line in block.splitlines() if not line.startswith(other))
    run("sh", "-ec", script, env=hermes.env, cwd=REPO, check=True)
    assert differing(home / "skills") == []
    listed = hermes.run("skills", "list").stdout
    assert [name for name in NAMES if name not in listed] == []
