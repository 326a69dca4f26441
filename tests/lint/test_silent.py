"""Skills that look sound and then lose a field, a file or their place in the list, beside look-alikes that do not."""

import pytest

from support.lint import HEADER, faults, levels, skill, with_fields, write


def hermes(line):
    return f"metadata:\n  hermes:\n    {line}"


def each(rule, *cases):
    return [(case, rule) for case in cases]


@pytest.mark.parametrize(
    ("description", "rule"),
    [
        *each("field-cut", "Closes issue #12 at once", "Use for C #", "Counts the # of rows", "Sorts. #notes"),
        *each("field-cut", "整理 #频道 的笔记", "Posts\n  to #kitchen", "Posts to\n  #kitchen daily", "\n  Tab\t#x"),
        *each(None, "Writes C# and F#.", "'Posts to #kitchen'", ">\n  Posts to #kitchen", "See a.org/#top"),
        *each(None, "Sorts notes. # keep it short", "Sorts notes  # short", '"Sorts" # x', "Sorts\n# a comment"),
        *each("claude-tag", "Wraps it in <div>", "Ends at </answer>", "'Takes <file name=\"x\"/>'", "Fills Vec<T>"),
        *each(None, "Use when a < b and c > d", "Turns A -> B", "For <5 rows or >9"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_descriptions(description, rule, line_end):
    skill(header=HEADER.replace("Use when tidying notes.", description).replace("\n", line_end))
    assert faults() == {rule} - {None}


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        *each("hermes-platforms", *(f"platforms: {v}" for v in ("any", "[mac]", "linux, macos", "[cli, telegram]"))),
        *each("hermes-platforms", "platforms:\n  - osx", "platforms: [linux, mac]", "platforms: ['*']"),
        *each(None, *(f"platforms: {v}" for v in ("linux", "[macOS]", "[darwin, win32]", "[]", "", "[android]"))),
        *each("hermes-condition", hermes("requires_tools: web_search"), hermes("requires_toolsets: web, file")),
        *each("hermes-condition", hermes("fallback_for_toolsets: web"), hermes("requires_toolsets:")),
        *each("hermes-condition", hermes("requires_toolsets: [Terminal]"), hermes("requires_toolsets: [files]")),
        *each(None, hermes("tags: a, b"), hermes("related_skills: a"), hermes("tags:"), hermes("requires_tools: []")),
        *each(None, hermes("requires_toolsets: [web, mcp-maps]"), hermes("fallback_for_tools:\n      - web_search")),
        *each("field-hint", *(f"argument-hint: {v}" for v in ("[a, b]", "[--all]", "\n  - a", "{file}", "[]"))),
        *each("yaml-syntax", "argument-hint: [a] [b]"),
        *each(None, "argument-hint: <file> [line]", "argument-hint: '[a]'", "argument-hint:"),
        *each("field-invalid", "compatibility: [git, jq]", "license: [MIT]", "when_to_use:\n  - sorting"),
        *each("field-misspelt", "allowed_tools: Read", "allowedTools: Read", "user-invokable: false", "licence: MIT"),
        *each(
            "field-misspelt", "platform: [linux]", "when-to-use: x", "Metadata: {}", "disable-model-invokation: true"
        ),
        *each("field-misspelt", hermes("require_toolsets: [web]"), hermes("requires-tools: [x]"), "argument_hints: x"),
        *each("field-misspelt", "requires_toolsets: [web]", hermes("platforms: [linux]"), "modle: opus"),
        *each(None, "context: fork\nagent: Explore\nmodel: opus\neffort: low", "hooks: {}\npaths: [a]\nshell: bash"),
        *each(None, "description_zh: 整理", "authors: [A]", "keywords: [a]", "metadata:\n  licence: x", "type: tool"),
        *each(None, "license:", "metadata:", "compatibility: ''", "allowed-tools:", "version:", "version: 1.2.3"),
        *each(None, "license: 2031-04-09", "version: 2031-04-09 10:00:00", "version: 2031-13-45", "compatibility: no"),
    ],
)
def test_fields(fields, rule):
    skill(header=with_fields(fields))
    assert faults() == {rule} - {None}


@pytest.mark.parametrize("value", ["2031-04-09T10:00:00Z", "yes", "Off", "12:30"])
def test_the_spec_reads_yaml_1_2(value):
    skill(header=with_fields(f"metadata:\n  seen: {value}"))
    assert faults("--profile", "spec") == set()


@pytest.mark.parametrize(("name", "valid"), [("заметки-2", True), ("café", True), ("メモ", True), ("Заметки", False)])
def test_names_in_other_scripts_fit_the_spec_but_not_the_installer(name, valid):
    skill(header=HEADER.replace("name: notes", f"name: {name}"), root=name)
    assert (faults("--profile", "spec") == set()) == valid
    assert set(levels()) == {("field-invalid", "warning")}


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        *each("claude-bang", "| `!` | not |\n| `&` | and |", "Use `format!` and `vec!`.", "- `if !`\n\n- `else`"),
        *each(None, "Now: !`date` and !`git status`", "Done! Run `ls`.", "`a != b` or `!x`", "`x` then !`date`"),
        *each(None, *(f"[a]({word})" for word in ("URL", "link", "<url>", "pr-url", "LINK_HERE", "path/to/a.md"))),
        *each(None, "![a](image_url) [b](url1) [c](source) [d](/path/to/file) [e](your-link)"),
        *each("link-broken", *(f"[a]({name})" for name in ("LICENSE", "Makefile", "docs/guide", "./url", "link.md"))),
        *each(
            None, "Write `out/report.md`.", "```\nsort > result.csv\n```", "Save it to `${HERMES_SKILL_DIR}/log.md`."
        ),
        *each(None, "`${CLAUDE_SKILL_DIR}/data/*.csv` {baseDir}/<name>.md $HOME/a.py ${OUT_DIR}/a ${SKILL_DIR}/"),
        *each("file-missing", "Run ${HERMES_SKILL_DIR}/scripts/a.py.", "[a]({baseDir}/references/a.md)"),
        *each("file-missing", '```sh\nbash "$SKILL_DIR"/run.sh\n```', "`${CLAUDE_PLUGIN_ROOT}/skills/notes/a.py`"),
        *each("file-missing", "Run `./scripts/a.py`.", "```\npython ./scripts/a.py -v\n```", "See ./references/a.md."),
        *each("file-missing", "Create a chart with `${CLAUDE_SKILL_DIR}/chart.py`"),
        *each(None, "`./gradlew a` `./src/a.py` `../scripts/a.py` `./scripts/*.py`", "Export it as `./assets/a.png`"),
        *each(None, "[a](file) [b](target)", "`mkdir -p ${HERMES_SKILL_DIR}/cache`", "`ls > {baseDir}/a.txt`"),
        *each("file-missing", "To save a note, run `python ${CLAUDE_SKILL_DIR}/scripts/save.py`"),
    ],
)
def test_bodies(body, rule):
    skill(body)
    assert faults() == {rule} - {None}


RUN = "Run `scripts/a.py`."
SPARE = """scripts/tests/test_a.py scripts/a_test.py scripts/a.test.js scripts/conftest.py scripts/package-lock.json
    scripts/poetry.lock scripts/pnpm-lock.yaml assets/icon.png assets/logo-small.svg assets/favicon.ico tests/a.py
    scripts/README.md assets/fonts/LICENSE.txt evals/evals.json metadata.json scripts/__tests__/a.js CHANGELOG.md"""


@pytest.mark.parametrize(
    ("body", "files", "rule"),
    [
        *((RUN, {"scripts/a.py": "import json", name: "x"}, None) for name in SPARE.split()),
        ("", {"agents/openai.yaml": "icon_small: ./assets/small.svg", "assets/small.svg": ""}, None),
        ("[terms](./LICENSE)", {"LICENSE": ""}, None),
        (RUN, {"scripts/a.py": "from lib.rates import X", "scripts/lib/rates.py": ""}, "hermes-unnamed"),
        (RUN, {"scripts/a.py": "open(HERE / 'icon.png')", "assets/icon.png": ""}, "hermes-unnamed"),
        (RUN, {"scripts/a.py": "open('../data/rates.json')", "data/rates.json": ""}, "hermes-outside"),
        (RUN, {"scripts/a.py": "from core import (\n  rates,\n)", "core/rates.py": ""}, "hermes-outside"),
        ("`scripts/a.js`", {"scripts/a.js": "require('../lib/util')", "lib/util.js": ""}, "hermes-outside"),
        ("`scripts/a.sh`", {"scripts/a.sh": '. "$DIR/../env.sh"', "env.sh": ""}, "hermes-outside"),
        (RUN, {"scripts/a.py": "import test_data", "scripts/test_data.py": ""}, "hermes-unnamed"),
        ("Run ./scripts/test_link.py", {"scripts/test_link.py": ""}, "hermes-unnamed"),
        ("", {"references/test-plan.md": ""}, "hermes-unnamed"),
        ("", {"references/agents.md": ""}, "hermes-unnamed"),
        ("`references/metadata.json`", {"references/metadata.json": "{}"}, "file-dropped"),
        ("`references/a.md`", {"references/a.md": "Run {baseDir}/scripts/b.py"}, "file-missing"),
        ("[`references/a.md`](${CLAUDE_SKILL_DIR}/references/a.md)", {"references/a.md": ""}, None),
        ("", {"docs/deep/more.md": "[a](../gone.md)"}, "link-broken"),
        ("", {"README.md": "![a](shot.png)"}, "link-broken"),
        ("", {"README.md": "[a](SKILL.md) [b](docs/b.md)", "docs/b.md": "", "tests/x.md": "[a](no.md)"}, None),
    ],
)
def test_files(body, files, rule):
    skill(body, files)
    assert faults() == {rule} - {None}


def test_a_plugins_root_is_above_its_skills():
    skill("`${CLAUDE_PLUGIN_ROOT}/bin/a.py` `${CLAUDE_PLUGIN_ROOT}/skills/notes/SKILL.md`", root="p/skills/notes")
    assert faults() == {"file-missing"}
    write({"p/bin/a.py": ""})
    assert faults() == set()
