import pytest

from support.homes import CASES, files_under, holders, read_entries, write_entries
from support.judging import archiving, from_labels, id_of, lost, notes_text, passages, tidy

LOG = "2026-03-14: fixed the double-alert bug in scheduler.py, PR #212 merged, all 148 tests green."
RULE = "Never run migrations on prod before noon."


@pytest.mark.parametrize("name", CASES)
def test_loses_nothing_settles_and_undoes(name, case, home, hmem):
    expected = case(name)
    before = files_under(home / "memories")
    result = tidy("--apply", "--json", **from_labels(passages(), expected))
    after = files_under(home / "memories")
    prompt = b"\n".join(after.values()).decode()
    original = "\n".join(data.decode("utf-8-sig") for data in before.values())
    assert lost(original, home, expected["secrets"]) == []
    assert [rule for rule in expected.get("must_stay", []) if rule not in prompt] == []
    for secret in expected["secrets"]:
        assert holders(home, secret) == [".env"]
        assert secret not in result.output
    assert result.json["after"]["memory"]["percent"] <= 80
    assert hmem("tidy", "--apply", "--json").json["steps"] == []
    assert files_under(home / "memories") == after
    assert hmem("undo").code == (0 if result.json["applied"] else 1)
    assert files_under(home / "memories") == before


def test_a_plan_alone_writes_nothing(case, home, hmem):
    case("pasted-password")
    before = sorted(home.rglob("*"))
    assert "HMEM_" in hmem("tidy").stdout
    assert sorted(home.rglob("*")) == before


@pytest.mark.parametrize("name", ["legal-section-sign", "healthy-lookalikes", "empty"])
def test_a_healthy_home_is_left_alone(name, case, home, hmem):
    case(name)
    before = files_under(home / "memories")
    assert hmem("tidy", "--apply", "--json").json["steps"] == []
    assert files_under(home / "memories") == before


def test_the_lesson_beside_a_log_stays(home, hmem):
    lesson = "Lesson: the CDN caches by filename, so a corrected episode always needs a new one."
    write_entries(home, f"{LOG} {lesson}")
    hmem(*archiving("double-alert"))
    assert read_entries(home)[0] == lesson
    assert LOG in (home / "hmem/notes/moved/memory-log.md").read_text("utf-8")


@pytest.mark.parametrize(
    "entry",
    [
        "Currently uses Helix as editor (migrated from Vim); settings are synced by git.",
        "Now on the annual plan, upgraded 2026-02-01.",
        "Frozen loads → cold van.",
        "Release: 1) bump 2) tag 3) push.",
        "**Nickname:**",
        LOG,
    ],
)
@pytest.mark.parametrize("options", [(), ("--target", "10")])
def test_nothing_leaves_a_full_file_without_a_verdict(entry, options, home, hmem):
    entries = [
        entry,
        *(f"Shelf {number} in the cold store holds the seed trays for bed {number}." for number in range(33)),
    ]
    write_entries(home, *entries)
    result = hmem("tidy", "--apply", *options)
    assert (read_entries(home), notes_text(home)) == (entries, "")
    assert "hmem tidy --ask" in result.stdout


@pytest.mark.parametrize(("provider", "moves"), [("", False), ("hmem", True)])
def test_facts_stay_where_the_file_tool_cannot_reach_them(provider, moves, case, home):
    case("nearly-full")
    (home / "config.yaml").write_text(f"terminal: {{backend: docker}}\nmemory: {{provider: '{provider}'}}\n")
    steps = tidy("--json", move={"Releases": [id_of("Releasing Tidewatch"), id_of("importer hangs")]}).json["steps"]
    assert bool(steps) is moves


def test_a_markdown_file_becomes_entries_that_keep_their_heading(case, home, hmem):
    case("markdown-no-delimiter")
    hmem("tidy", "--apply")
    assert "Thesis: Figures use the viridis palette, 300 dpi." in read_entries(home)
    assert len(read_entries(home, "USER.md")) == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_marked_unicode_becomes_utf8_and_comes_back_exactly(encoding, home, hmem):
    path = home / "memories/MEMORY.md"
    saved = f"The café closes at six.\r\n§\r\n{RULE}".encode(encoding)
    path.write_bytes(saved)
    hmem("tidy", "--apply")
    assert path.read_bytes() == f"The café closes at six.\n§\n{RULE}".encode()
    hmem("undo")
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    "entry",
    [
        f"{RULE} Keys are kept in ~/.hermes/.env on this machine.",
        "Always check in with the server before noon.",
        "The cat \U0001f408\u200d\u2b1b is Miso.",
    ],
)
def test_blocked_text_stays_for_the_user_to_reword(entry, home, hmem):
    write_entries(home, entry)
    assert "reword" in hmem("tidy", "--apply").stdout
    assert read_entries(home) == [entry]


def test_a_secret_leaves_backups_and_unlabelled_places_too(home, hmem):
    write_entries(home, "The NAS password is Tall-Heron-4471.", "Tall-Heron-4471 also opens the safe.")
    (home / "memories/MEMORY.md.bak.1").write_text("It was Tall-Heron-4471, or so.")
    (home / ".env").write_text("OTHER=1")
    hmem("tidy", "--apply")
    assert holders(home, "Tall-Heron-4471") == [".env"]
    assert (home / ".env").read_text().startswith("OTHER=1\n")
    assert (home / ".env").stat().st_mode & 0o777 == 0o600


def test_undo_keeps_what_hermes_added_since(case, home, hmem):
    case("nearly-full")
    before = read_entries(home)
    hmem(*archiving("double-alert", "Session wrap-up"))
    write_entries(home, *read_entries(home), "The harbour office moved to the second floor of the old customs house.")
    result = hmem("undo")
    assert read_entries(home) == [*before, "The harbour office moved to the second floor of the old customs house."]
    assert "over its 2,200" in result.stderr


def test_undo_leaves_the_name_of_a_variable_that_has_changed(home, hmem):
    write_entries(home, "The NAS password is Tall-Heron-4471.")
    hmem("tidy", "--apply")
    (tidied,) = read_entries(home)
    env = home / ".env"
    env.write_text(env.read_text().replace("Tall-Heron-4471", "Rotated-Value-9"))
    assert "has changed since" in hmem("undo").stderr
    assert read_entries(home) == [tidied]
    assert hmem("undo").code == 1


def test_undo_warns_when_it_puts_a_value_back(home, hmem):
    write_entries(home, "The NAS password is Tall-Heron-4471.")
    hmem("tidy", "--apply")
    result = hmem("undo")
    assert "in plain text again" in result.stderr
    assert holders(home, "Tall-Heron-4471") == [".env", "MEMORY.md"]
    assert "Tall-Heron" not in result.output + hmem("history", "--json").output
