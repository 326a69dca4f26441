"""Agreement with the installed hermes-agent, on seeded texts."""

import json
import random
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from skill_lint.fetch import mentions
from support.lint import HEADER, findings, skill, with_fields

pytestmark = pytest.mark.host

PIECES = [
    *("references/", "templates/", "scripts/", "assets/", "examples/") * 3,
    *" \n`\"'" * 2,
    *"()[]<>/\\.,;:#?*-=\t\u00a0\u2028",
    *("](", "..", "../", "./", "a.md", "b", "References/", "%20", "%2e%2e", "%2F", "%5C", "%ff", "\r\n", "```", "é"),
]
FILES = {"references/a.md": "A", "references/sub/b c.md": "B", "scripts/run.py": "pass"}
PATHS = [
    *FILES,
    *FILES,
    "references/sub/b%20c.md",
    "references/sub",
    "references/*.md",
    "assets/no.png",
    "scripts/../x",
]
FORMS = ["`{}`", "[a]({})", "See {}.", "```\nrun {}\n```", "({})", "./{}", '"{}#top"', "**{}**", "[a](<{}>)"]


def ask_host(program, question):
    script = f"import json, sys\nquestion = json.load(sys.stdin)\n{program}\nprint(json.dumps(answer))"
    done = subprocess.run([sys.executable, "-c", script], input=json.dumps(question), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_same_paths_are_read_from_generated_texts():
    rng = random.Random(5)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 16))) for _ in range(30_000)]
    program = (
        "from tools.skills_hub import _referenced_support_paths as read\n"
        "answer = [None if paths is None else sorted(paths) for paths in map(read, question)]"
    )
    theirs = ask_host(program, texts)
    for text, expected in zip(texts, theirs, strict=True):
        paths = {mention.path for mention in mentions(text)}
        assert (None if None in paths else sorted(paths)) == expected, text
    assert theirs.count(None) > 500
    assert sum(map(bool, theirs)) > 5000


class RawFiles(SimpleHTTPRequestHandler):
    """Like a code host's raw view, it lists no folders."""

    def list_directory(self, path):
        self.send_error(404)

    def log_message(self, *arguments):
        pass


def test_a_real_download_aborts_and_leaves_out_what_the_rules_say(home):
    rng = random.Random(5)
    names = [f"s{number}" for number in range(40)]
    for name in names:
        body = "\n\n".join(rng.choice(FORMS).format(rng.choice(PATHS)) for _ in range(rng.randint(1, 3)))
        skill(body, FILES, HEADER.replace("name: notes", f"name: {name}"), root=f"pack/{name}")
    (home / "config.yaml").write_text("security: {allow_private_urls: true}\n")
    program = (
        "from tools.skills_hub import UrlSource\n"
        "answer = [bundle and sorted(bundle.files) for bundle in map(UrlSource().fetch, question)]"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(RawFiles, directory=Path("pack").resolve())) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            bundles = ask_host(program, [f"http://127.0.0.1:{server.server_port}/{name}/SKILL.md" for name in names])
        finally:
            server.shutdown()
    for name, bundle in zip(names, bundles, strict=True):
        found = findings(f"pack/{name}")
        assert any(f["rule"] == "hermes-fetch" for f in found) == (bundle is None), name
        if bundle:
            assert {
                n for f in found if f["rule"] == "hermes-unnamed" for n in f["actual"].split(", ")
            } == FILES.keys() - bundle
    assert 5 < bundles.count(None) < 35


def test_the_description_note_begins_where_hermes_cuts():
    descriptions = ["é" * 60, "é" * 61]
    program = (
        "from agent.skill_utils import extract_skill_description as show\n"
        "answer = [show({'description': text}) != text for text in question]"
    )
    noted = []
    for description in descriptions:
        skill(header=f"---\nname: notes\ndescription: {description}\n---\n")
        noted.append(bool(findings()))
    assert noted == ask_host(program, descriptions) == [False, True]


FIELDS = [
    *(
        f"platforms: {value}"
        for value in ("[all]", "linux, macos", "[Linux, macos, windows]", "[darwin, lin, win]", "")
    ),
    *(
        f"metadata:\n  hermes:\n    {line}"
        for line in (
            "requires_toolsets: web",
            "requires_toolsets: [web]",
            "requires_tools: ls",
            "fallback_for_tools: ls",
        )
    ),
]


def test_errors_on_platforms_and_conditions_are_the_skills_that_hermes_hides(home):
    for number, fields in enumerate(FIELDS):
        skill(header=with_fields(fields).replace("name: notes", f"name: s{number}"), root=home / f"skills/s{number}")
    program = (
        "import model_tools, tools.registry, agent.prompt_builder as prompt\n"
        "toolsets = sorted(set(tools.registry.registry.get_tool_to_toolset_map().values()))\n"
        "answer = [prompt.build_skills_system_prompt({'ls'}, {'web'}), toolsets]"
    )
    index, toolsets = ask_host(program, None)
    hidden = {f"s{number}" for number in range(len(FIELDS)) if f"- s{number}:" not in index}
    assert {Path(f["path"]).parent.name for f in findings(home / "skills") if f["severity"] == "error"} == hidden
    assert len(hidden) == 4
    skill(header=with_fields(f"metadata:\n  hermes:\n    requires_toolsets: {toolsets}"))
    assert findings("notes") == []
