import json

import pytest

from hmem.hermes import program
from hmem.hermes.home import Home
from hmem.store import watch
from hmem.store.folder import Store
from support.homes import CASES, DATA, files_under, read_entries, write_entries
from support.judging import from_labels, passages, tidy

PASSWORD = "Vole-Trellis-7741"
LEAK = f"The password for the cellar NAS is {PASSWORD}."
CONTENT = {"secret", "stale", "duplicate", "contradiction"}
HEALTHY = json.loads((DATA / "likeness" / "healthy.json").read_text("utf-8"))


@pytest.fixture
def found(hmem):
    return lambda *kinds: [f for f in hmem("audit", "--json").json["findings"] if f["kind"] in kinds]


def places(finding):
    return [(place["file"], place["line"], place["text"]) for place in finding["where"]]


def write_note(home, path, body, **meta):
    file = home / "hmem" / "notes" / path
    file.parent.mkdir(parents=True, exist_ok=True)
    header = "".join(f"{key}: {value}\n" for key, value in meta.items())
    file.write_text(f"---\n{header}---\n{body}\n", "utf-8")
    return file


@pytest.mark.parametrize("name", CASES)
def test_each_sample_home_is_counted_as_hermes_does_and_left_untouched(name, case, home, hmem):
    expected = case(name)
    before = sorted(home.rglob("*")), files_under(home)
    run, printed = hmem("audit", "--json"), hmem("audit").output
    assert (sorted(home.rglob("*")), files_under(home)) == before
    for target in ("memory", "user"):
        assert expected[target].items() <= run.json["files"][target].items()
    assert not [secret for secret in expected["secrets"] if secret in run.output + printed]
    kinds = [finding["kind"] for finding in run.json["findings"]]
    assert kinds.count("secret") == len(expected["secrets"])
    assert kinds.count("contradiction") <= len(expected["contradictions"])
    assert all(finding["remedy"] in printed for finding in run.json["findings"])


@pytest.mark.parametrize("name", ["healthy-lookalikes", "legal-section-sign", "empty"])
def test_a_healthy_home_exits_0(name, case, hmem):
    case(name)
    run = hmem("audit")
    assert run.code == 0, run.output


@pytest.mark.parametrize(
    ("chars", "severities"), [(1760, []), (1761, ["warning"]), (2090, ["warning"]), (2091, ["error"])]
)
def test_capacity_turns_over_80_and_over_95_percent(chars, severities, home, hmem, found):
    write_entries(home, "é" * chars)
    assert [finding["severity"] for finding in found("capacity")] == severities
    assert hmem("audit").code == len(severities)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_findings_and_names_the_encoding(encoding, case, home, found):
    case("nearly-full")
    clean, path = found(*CONTENT, "blocked"), home / "memories" / "MEMORY.md"
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert clean
    assert found(*CONTENT, "blocked") == clean
    assert [finding["severity"] for finding in found("encoding")] == ["error"]


def test_a_pair_shows_both_sentences_with_their_lines(home, found):
    write_entries(home, "Tea is in the tin.", "Shed notes:\nIt is cold. The shed wiki listens on port 81.")
    (home / "SOUL.md").write_text("# Soul\n\nThe shed wiki listens on port 82.\n")
    [finding] = found(*CONTENT)
    assert (finding["kind"], finding["certain"]) == ("contradiction", True)
    assert places(finding) == [
        ("memories/MEMORY.md", 4, "The shed wiki listens on port 81."),
        ("SOUL.md", 3, "The shed wiki listens on port 82."),
    ]


@pytest.mark.parametrize(
    ("meta", "compared"),
    [
        ({"tier": "record", "status": "approved"}, True),
        ({"tier": "note", "source": "tidy", "scope": "shared"}, True),
        ({"tier": "record", "status": "pending"}, False),
        ({"tier": "archive", "source": "tidy"}, False),
        ({"tier": "note", "source": "import"}, False),
        ({"tier": "record", "status": "approved", "scope": "user:telegram:42"}, False),
    ],
)
def test_only_trusted_notes_are_held_against_memory(meta, compared, home, found):
    write_entries(home, "The shed wiki listens on port 81.")
    write_note(home, "wiki.md", "The shed wiki listens on port 82.", **meta)
    expected = [("hmem/notes/wiki.md", len(meta) + 3, "The shed wiki listens on port 82.")]
    assert [places(finding)[1] for finding in found("contradiction")] == expected * compared


@pytest.mark.parametrize("name", ["nearly-full", "dev-packed-english", "pasted-password"])
def test_what_tidy_leaves_raises_nothing_new(name, case, found):
    expected = case(name)
    pairs = len(found("duplicate", "contradiction"))
    tidy("--apply", "--target", "30", **from_labels(passages(), expected))
    assert len(found("duplicate", "contradiction")) <= pairs
    assert [f for f in found("secret", "pointer", "blocked") if f["severity"] != "note"] == []


def test_secrets_are_found_in_every_holder_and_never_printed(home, hmem, found):
    (home / "SOUL.md").write_text(LEAK)
    (home / "memories" / "MEMORY.md.bak.1700000000").write_text(f"Tea.\n§\n{LEAK}", "utf-8")
    write_note(home, "mine.md", LEAK, tier="transcript")
    write_note(home, "theirs.md", f"Ida is ill. {LEAK}", scope="user:telegram:42")
    quotes = {file: text for finding in found("secret") for file, _, text in places(finding)}
    assert quotes.keys() == {
        "SOUL.md",
        "memories/MEMORY.md.bak.1700000000",
        "hmem/notes/mine.md",
        "hmem/notes/theirs.md",
    }
    assert quotes["hmem/notes/theirs.md"] == ""
    assert "cellar NAS" in quotes["hmem/notes/mine.md"]
    assert PASSWORD not in hmem("audit").output + hmem("audit", "--json").output


def test_a_value_from_the_env_file_is_masked_in_other_findings_too(home, hmem, found):
    (home / ".env").write_text("HMEM_NAS_VALUE=plumtreewalk\n")
    write_entries(home, "2026-03-02: fixed the mount with plumtreewalk, all tests green.")
    assert {finding["kind"] for finding in found(*CONTENT)} == {"secret", "stale"}
    assert "plumtreewalk" not in hmem("audit", "--json").output


def test_an_unreadable_note_is_named_and_the_rest_is_checked(home, found):
    write_note(home, "bad.md", LEAK, title="[unclosed")
    write_note(home, "legacy.md", "").write_bytes(b"caf\xe9")
    assert [(f["kind"], places(f)[0][0]) for f in found("secret", "encoding")] == [
        ("secret", "hmem/notes/bad.md"),
        ("encoding", "hmem/notes/legacy.md"),
    ]


def test_the_installed_hermes_says_what_it_blocks(home, found):
    write_entries(home, "Tea is in the tin.", "Keys are in ~/.hermes/.env on this box.")
    assert [(f["severity"], places(f)[0][1]) for f in found("blocked")] == [("error", 3)]


def test_hermess_filter_answers_from_its_own_interpreter_as_it_does_in_process(home, found, monkeypatch):
    write_entries(home, "Shell is zsh.", "Keys are in ~/.hermes/.env on this box.")
    [in_process] = found("blocked")
    monkeypatch.setattr(program, "_IS_PLUGIN", False)
    assert found("blocked") == [in_process]


def test_without_hermes_the_audit_says_that_it_could_not_ask(home, hmem, found, monkeypatch):
    monkeypatch.setattr(program, "_IS_PLUGIN", False)
    monkeypatch.setattr(program, "interpreter", lambda home: None)
    write_entries(home, "Keys are in ~/.hermes/.env on this box.")
    [finding] = found("blocked")
    assert "No installed Hermes" in finding["message"]
    assert hmem("audit").code == 0


def test_pointers_are_reported_until_their_targets_exist(home, found):
    write_entries(
        home,
        "For releases, see the ship-ferry skill. Drawing is a skill she wants. Skill `tide-tables` covers the rest.",
        f"Station codes: read {home / 'hmem' / 'notes' / 'codes.md'} for the list.",
        "Fares: `hmem read fares`.",
        "The NAS login is $HMEM_NAS_VALUE.",
    )
    missing = ["ship-ferry", "tide-tables", "codes.md", "fares", "HMEM_NAS_VALUE"]
    findings = found("pointer")
    assert all(name in f["message"] and f["severity"] == "warning" for name, f in zip(missing, findings, strict=True))
    for folder, text in ((home / "skills/ops/ship-ferry", ""), (home.parent / "more/x", "---\nname: tide-tables\n---")):
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(text)
    (home / "config.yaml").write_text("skills:\n  external_dirs: [~/more]\n")
    write_note(home, "codes.md", "NQ1", label="fares")
    (home / ".env").write_text("HMEM_NAS_VALUE=plumtreewalk\n")
    assert found("pointer") == []


def test_one_ban_in_both_files_is_no_contradiction(home, found):
    write_entries(home, "BAN: send_voice NEVER.")
    write_entries(home, "Ban: do not ever send voice notes (send_voice).", file="USER.md")
    assert found("contradiction") == []


def test_template_debris_is_a_note(case, found):
    case("over-limit-hand-edited")
    assert "**Nickname:**" in [places(f)[0][2] for f in found("separator") if f["severity"] == "note"]


def test_a_sudden_shrink_warns_until_the_remedy_undoes_it(home, hmem, found):
    entries, store = HEALTHY["praxis"], Store.open(Home(home))
    write_entries(home, *entries)
    watch.observe(store)
    write_entries(home, *entries[:-1])
    assert found("capacity") == []
    write_entries(home, entries[0])
    [unrecorded] = found("capacity")
    watch.observe(store)
    [finding] = found("capacity")
    assert [text for _, _, text in places(finding)] == entries[1:]
    assert places(unrecorded) == places(finding)
    assert hmem(*finding["remedy"].split("`")[1].split()[1:]).code == 0
    assert read_entries(home) == entries
    assert found("capacity") == []


def test_an_old_shrink_is_forgotten(home, found, monkeypatch):
    store = Store.open(Home(home))
    monkeypatch.setenv("HMEM_NOW", "2026-05-01T09:00")
    for entries in (HEALTHY["praxis"], []):
        write_entries(home, *entries)
        watch.observe(store)
    assert len(found("capacity")) == 1
    monkeypatch.setenv("HMEM_NOW", "2026-05-09T09:00")
    assert found("capacity") == []


def test_all_profiles_keeps_them_apart_and_survives_a_broken_one(home, hmem):
    for name in ("broken", "work"):
        (home / "profiles" / name / "memories").mkdir(parents=True)
    write_entries(home, "The shed wiki listens on port 81.")
    write_entries(home / "profiles" / "work", "The shed wiki listens on port 82.", LEAK)
    assert hmem("audit", "--all-profiles").code == 1
    (home / "profiles" / "broken" / "config.yaml").write_text("memory:\n  memory_char_limit: lots\n")
    run = hmem("audit", "--all-profiles", "--json")
    profiles = {profile["profile"]: profile for profile in run.json["profiles"]}
    assert run.code == 2
    assert "memory_char_limit" in profiles["broken"]["error"]
    assert [[f["kind"] for f in profiles[name]["findings"]] for name in ("default", "work")] == [[], ["secret"]]


def test_one_joined_emoji_in_the_soul_is_named_with_the_text_without_it(home, found):
    (home / "SOUL.md").write_text("# Soul\nBe a calm \U0001f408\u200d\u2b1b librarian.", "utf-8")
    write_entries(home, "همیشه کوتاه می\u200cنویسم.")
    entry, soul = found("blocked")
    assert ("U+200C" in entry["message"], entry["remedy"].endswith("همیشه کوتاه مینویسم.")) == (True, True)
    assert ("all of SOUL.md" in soul["message"], "U+200D" in soul["message"], places(soul)[0][1]) == (True, True, 2)
