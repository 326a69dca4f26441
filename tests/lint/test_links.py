import pytest

from support.lint import faults, findings, skill

GUIDE = """\
# The *Guide*, `v2.0` & more

Setext
======

## Twice

## Twice

## Größe 大小

<a id="by-hand"></a>

## Custom {#mine}

```
## In code
```
"""
FILES = {"references/guide.md": GUIDE, "assets/a (1).png": b"\x89"}
NAMED = "\n\nFiles: `references/guide.md`.\n"


def link_faults(body):
    skill(body + NAMED, FILES)
    return [(f["rule"], f["line"], f["column"]) for f in findings("--select", "link")]


@pytest.mark.parametrize(
    "body",
    [
        "[a](./references/guide.md 'title') [b](<assets/a (1).png>) ![c](assets/a%20(1).png?raw=1)",
        "[a](references/gu&#105;de.md) [b](references/guide\\.md) [c](references/../SKILL.md) [d](references/)",
        "[a](https://example.com/x.md#y) [b](mailto:a@example.com) [c](//example.com) <https://example.com> <a@b.co>",
        "[a]() [b](#) [c](#top) [d]({{url}}) [e](${BASE}/x.md)",
        "`[a](no.md)` ``[b](no.md)`` \\[c](no.md) <!-- [d](no.md) <a href='no.md'> -->",
        "~~~\n\n[a](no.md)\n\n~~~\n\n    [b](no.md)\n\n````\n```\n[c](no.md)\n````",
        "- item\n\n  ```\n  [a](no.md)\n  ```\n\n<!--\n\n[b](no.md)\n\n-->",
        "rows[0][1], [x] done, a note[^1]\n\n[^1]: Briefly.",
        *(
            f"[a](references/guide.md#{anchor})"
            for anchor in ("the-guide-v20--more", "setext", "twice-1", "gr%C3%B6%C3%9Fe-大小", "by-hand", "mine", "L3")
        ),
    ],
)
def test_sound_links_and_look_alikes(body):
    assert link_faults(body) == []


@pytest.mark.parametrize(
    ("body", "rule", "line", "column"),
    [
        ("See ![a](no.png)", "link-broken", 5, 5),
        ("See [a][R]\n\n[r]: no.md", "link-broken", 5, 5),
        ("See [r][]\n\n[r]:\n  <no file.md> 'title'", "link-broken", 5, 5),
        ("> [r]: no.md\n\nSee [r]", "link-broken", 7, 5),
        ("> - one\n>   two [a\n>   b](no.md)", "link-broken", 6, 9),
        ("| a | b |\n|---|---|\n| x | [a](no.md) |", "link-broken", 7, 7),
        ("## See [a](no.md)", "link-broken", 5, 8),
        ("[![a](no.png)](https://example.com)", "link-broken", 5, 2),
        ('Text <img alt="" src="no.png">', "link-broken", 5, 6),
        ("<div>\n  <A HREF=no.md>a</A>\n</div>", "link-broken", 6, 3),
        ("[a](references\\guide.md)", "link-broken", 5, 1),
        ("[a](no%00.md)", "link-broken", 5, 1),
        ("[a](References/guide.md)", "link-case", 5, 1),
        ("[a](#nowhere)", "link-anchor", 5, 1),
        *((f"[a](references/guide.md#{a})", "link-anchor", 5, 1) for a in ("Setext", "twice-2", "in-code")),
        *(
            (f"[a]({target})", "link-escapes", 5, 1)
            for target in ("..", "../x.md", "%2E%2E/x.md", "/srv/x.md", "~/x.md", "C:/x.md", "file:///x.md")
        ),
        ("<file:///x.md>", "link-escapes", 5, 1),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_faulty_links_are_placed(body, rule, line, column, line_end):
    assert link_faults(body.replace("\n", line_end)) == [(rule, line, column)]


def test_links_in_a_reference_resolve_from_there():
    page = "[up](../SKILL.md#steps) [next](b.md) [gone](references/b.md) [out](../../x.md)"
    skill("## Steps\n`references/a.md` `references/b.md`", {"references/a.md": page, "references/b.md": "B"})
    assert [(f["path"], f["rule"], f["actual"]) for f in findings()] == [
        ("notes/references/a.md", "link-broken", "references/b.md"),
        ("notes/references/a.md", "link-escapes", "../../x.md"),
    ]


@pytest.mark.parametrize(
    ("body", "files", "expected"),
    [
        ("`references/a.md`", {"references/a.md": "[b](b.md)", "references/b.md": ""}, {"hermes-unnamed"}),
        ("[a](./references/a.md)", {"references/a.md": ""}, {"hermes-unnamed"}),
        ("python ${HERMES_SKILL_DIR}/scripts/a.py", {"scripts/a.py": ""}, {"hermes-unnamed"}),
        ("[a](docs/a.md)", {"docs/a.md": ""}, {"hermes-outside"}),
        ("[a](docs/)", {"docs/a.md": ""}, {"hermes-outside"}),
        ("Run `python run.py`.", {"run.py": ""}, {"hermes-outside"}),
        ("`references/../SKILL.md`", {}, {"hermes-fetch"}),
        ("Give examples/counterexamples.", {}, {"hermes-fetch"}),
        ("Edit README.md in `references/`, src/scripts/x.py or $PWD/scripts/y.py", {"README.md": "[a](..)"}, set()),
        ("Run scripts/a.py.", {"scripts/a.py": "", "scripts/__pycache__/a.pyc": "", "assets/.gitkeep": ""}, set()),
        ("`templates/a.md`", {"templates/a.md": "---\ntitle: {{x}}: y\n---\n[a](URL)", "LICENSE.txt": ""}, set()),
    ],
)
def test_what_hermes_leaves_out(body, files, expected):
    skill(body, files)
    assert faults() == expected
