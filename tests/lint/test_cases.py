"""The model-labelled cases in tests/data/lint and lint-packs, and variations on their frontmatter."""

import json

import pytest

from support.lint import HEADER, REPO, faults, findings, skill, write

CASES = REPO / "tests/data/lint"
RULES_BY_CASE = {
    "field-invalid": "name-missing name-too-long name-upper-case name-double-hyphen description-missing "
    "description-empty description-too-long description-list description-number",
    "field-name-folder": "name-not-folder",
    "yaml-syntax": "unquoted-colon unquoted-bracket tab-indent",
    "yaml-duplicate": "duplicate-key",
    "fence-opening": "blank-line-first comment-first fence-trailing-space",
    "fence-closing": "unclosed-frontmatter",
    "file-encoding": "utf16 utf8-bom",
    "file-name": "lower-case-filename",
    "link-broken": "link-broken",
    "link-anchor": "anchor-broken",
    "link-escapes": "link-escapes",
    "link-case": "link-wrong-case",
    "budget-lines": "body-too-long",
    "hermes-fetch": "link-broken link-wrong-case backtick-missing hermes-fenced-missing hermes-glob-mention "
    "hermes-directory-link",
    "file-missing": "backtick-missing hermes-fenced-missing",
    "hermes-unnamed": "orphan-reference link-wrong-case",
    "hermes-outside": "hermes-sibling-file",
}


@pytest.mark.parametrize(("name", "case"), json.loads((CASES / "expected.json").read_text("utf-8")).items())
def test_each_case_is_found_for_its_own_reason(name, case):
    expected = {rule for rule, names in RULES_BY_CASE.items() if name.removeprefix("bad-") in names.split()}
    assert bool(expected) == (case["expect"] == "finding")
    assert faults(CASES / name) == expected


PACKS = REPO / "tests/data/lint-packs"
RULES_BY_PACK = {
    "pack-duplicate": "duplicate-name-categories",
    "pack-hidden": "root-hides-pack undiscovered-beside manifest-no-dot",
    "pack-manifest": "manifest-no-dot",
    "field-cut": "hash-cuts-channel",
    "field-hint": "hint-list-one",
    "field-misspelt": "field-typo-underscore",
    "field-invalid": "unicode-name-chinese",
    "hermes-platforms": "platforms-word",
    "hermes-condition": "condition-text-toolsets",
    "hermes-unnamed": "needed-file-import",
    "hermes-open": "metadata-date-bare",
    "hermes-command": "name-is-command",
    "script-command": "script-not-executable",
    "claude-tag": "description-tag-element",
    "claude-bang": "bang-span-prose",
    "file-missing": "missing-file-variable",
    "file-dropped": "metadata-json-assets",
    "link-broken": "far-link-top bare-link-licence sibling-skill-gone",
}


@pytest.mark.parametrize(("name", "case"), json.loads((PACKS / "expected.json").read_text("utf-8")).items())
def test_each_pack_is_found_for_its_own_reason(name, case):
    expected = {rule for rule, names in RULES_BY_PACK.items() if name.removeprefix("bad-") in names.split()}
    assert bool(expected) == (case["expect"] == "finding")
    assert faults(PACKS / name) == expected


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ("description: >-\n  Sort: notes\n  ---\n  [by] date", None),
        ("description: Sort notes,\n  then more.\n\n# a comment", None),
        ("description: See https://example.com:80/a [now] at 10:30", None),
        ("description: '123'\nversion: 1.0\nauthor: [A, B]\nallowed-tools: [Read]\nargument-hint: x", None),
        ("description: &d Sort.\nmetadata:\n  name: *d\n  a: {name: 1}\n  b: [{x: 1}, {x: 2}]", None),
        ("description: x\nmetadata:\n  base: &b {x: 1}\n  more:\n    <<: *b\n    x: 2", None),
        ("description: " + "😀" * 1024, None),
        ('description: "Sort\n  notes"\ntags: [\n  a,\n]', None),
        *(
            (f"description: {value}", "field-invalid")
            for value in (
                "",
                "~",
                "true",
                "yes",
                "1.5",
                "1e3",
                "0o7",
                "2024-01-02",
                "{a: b}",
                "[notes]",
                "'  '",
                "|",
                "# x",
            )
        ),
        ("description: x\ncompatibility: " + "x" * 501, "field-invalid"),
        ("description: x\nmetadata: text", "field-invalid"),
        ("description: x\nmetadata:\n  hermes: [a]", "field-invalid"),
        *(
            (f"description: {value}", "yaml-syntax")
            for value in ("Use for:", "@me", "`x` y", "*x", "{a} b", '"a" b', '"open', "'it's'", r'"C:\q"', "a\x07")
        ),
        ("description: 2024-13-45", "field-invalid"),
        ("description: !!python/name:os.getcwd", "yaml-syntax"),
        ("description: !!bool maybe", "yaml-syntax"),
        ('description: "Sort\nnotes"', "yaml-syntax"),
        ('description: "Sort\n\tnotes"', "yaml-syntax"),
        ('description: "Sort\u2028notes"\nlicense: MIT', None),
        ("description: x\n'name': notes", "yaml-duplicate"),
        ("description: x\nmetadata:\n  a: b\n  a: c", "yaml-duplicate"),
    ],
    ids=lambda value: ascii(value)[:50],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_fields(fields, rule, line_end):
    skill("Body.", header=f"---\nname: notes\n{fields}\n---\n".replace("\n", line_end))
    assert faults() == {rule} - {None}


@pytest.mark.parametrize("name", ["-notes", "notes-", "my_notes", "my notes", "notés", "v1.2", "123", "n" * 65])
def test_bad_names(name):
    skill(header=HEADER.replace("name: notes", f"name: {name}"), root=name)
    assert faults() == {"field-invalid"}


@pytest.mark.parametrize(("name", "notes"), [("a", []), ("n" * 64, []), ("3d-print", ["hermes-name"])])
def test_good_names(name, notes):
    skill(header=HEADER.replace("name: notes", f"name: {name}"), root=name)
    assert [(f["rule"], f["severity"]) for f in findings()] == [(rule, "note") for rule in notes]


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        *((text, "fence-opening") for text in ("", "# Notes\n", "+++\nname = 'notes'\n+++\n")),
        *((start + HEADER, "fence-opening") for start in (" ", "\u200b", "-", "\r\n", "# Title\n\n")),
        *((HEADER.replace("---", fence, 1), "fence-opening") for fence in ("---\t", "---yaml", "--- # x", "--")),
        *((HEADER[:-4] + fence, "fence-closing") for fence in ("...\n", "--\n", "----\n", "--- x\n", "---")),
        *((HEADER.encode(e), "file-encoding") for e in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8-sig")),
        ((HEADER + "café").encode("latin-1"), "file-encoding"),
        (HEADER.replace("\n", "\r"), "fence-opening"),
        ("---\n---\n", "field-invalid"),
        ("---\n- a\n---\n", "field-invalid"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_files(content, rule):
    write({"notes/SKILL.md": content})
    assert rule in faults()


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ((HEADER + "\ncafé").encode("cp1252"), 6, "the byte 0xE9 is not valid UTF-8"),
        (b"\xef\xbb\xbf" + (HEADER + "é").encode("cp1252"), 5, "the byte 0xE9 is not valid UTF-8"),
        ((HEADER + "整理").encode("gbk"), 5, "the byte 0xD5 is not valid UTF-8"),
        (HEADER.encode("utf-16-le"), 1, "the file holds a zero byte, as UTF-16 and binary files do"),
    ],
    ids=["cp1252", "behind a mark", "gbk", "utf-16 without a mark"],
)
def test_another_encoding_gets_one_finding_with_the_line_and_the_cause(content, line, cause):
    write({"notes/SKILL.md": content})
    assert [(f["line"], f["message"], f["fixable"]) for f in findings()] == [(line, cause, False)]


def test_spaces_after_the_closing_fence_are_a_note():
    skill(header=HEADER[:-1] + " \n")
    assert [(f["rule"], f["severity"]) for f in findings()] == [("fence-closing", "note")]


def test_a_finding_has_a_place_the_value_the_limit_and_a_remedy():
    skill(header=f"---\nname: notes\nlicense: MIT\ndescription: {'é' * 1025}\n---\n")
    assert findings("--select", "field") == [
        {
            "path": "notes/SKILL.md",
            "line": 4,
            "column": 1,
            "rule": "field-invalid",
            "severity": "error",
            "message": "description has 1,025 characters; the limit is 1,024",
            "remedy": "Shorten it.",
            "actual": 1025,
            "limit": 1024,
            "fixable": False,
            "agents": ["copilot", "claude-upload", "spec"],
        }
    ]


def test_the_spec_profile_refuses_hermes_fields_and_skips_hermes_rules():
    assert faults(CASES / "ok-hermes-fields", "--profile", "spec") == {"field-unknown"}
    assert faults(CASES / "ok-hermes-metadata", "--profile", "spec") == {"field-invalid", "yaml-subset"}
    assert faults(CASES / "bad-hermes-glob-mention", "--profile", "spec") == set()
