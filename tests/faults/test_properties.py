"""What must hold for any memory file. FAULT_SCALE=20 runs twenty times the examples, on a fresh seed."""

import contextlib
import os
import shutil
import string

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from tools.memory_tool import MemoryStore

from hmem.base.decoding import verbatim
from hmem.base.errors import HmemError
from hmem.hermes import envfile, layout, memory_files
from hmem.hermes.home import Home
from hmem.notes import markup
from hmem.secrets import finder
from hmem.store.note import Note
from hmem.text import hints, passages, sentences
from support.homes import DATA, SEPARATOR, files_under, holders, run_hmem

SCALE = int(os.environ.get("FAULT_SCALE", "1"))
REAL_ENTRIES = sorted(
    {
        entry
        for path in DATA.glob("homes/*/memories/*.md")
        for entry in memory_files.parse(path.read_text("utf-8-sig"))
        if not finder.find(entry)
    }
)
REAL_SENTENCES = sorted({span.text for entry in REAL_ENTRIES for span in sentences.split(entry)})
MARKS = [
    "§",
    "\n",
    SEPARATOR,
    "\r\n",
    "\r",
    " ",
    "\ufeff",
    "\u2028",
    "\x85",
    "🍵",
    "# ",
    "- ",
    "1. ",
    "```",
    ". ",
    ": ",
]
MARKS += ["---\n", "[[", "]]", "。", "password is ", "${", "'", '"', "\\", "->"]

noise = st.lists(st.sampled_from(MARKS) | st.text(max_size=8) | st.sampled_from(REAL_SENTENCES), max_size=25).map(
    "".join
)
packed = st.lists(st.sampled_from(REAL_SENTENCES), min_size=1, max_size=4).map(" ".join)
entries = st.lists(st.sampled_from(REAL_ENTRIES) | packed, max_size=22)
damage = st.sampled_from([SEPARATOR, SEPARATOR, "\r\n§\r\n", "\n\n§\n\n", "\n§ \n", "\n§\n§\n", "\n\n", "\n- "])
memories = st.builds(lambda parts, separator: separator.join(parts), entries, damage) | noise
encodings = st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
values = st.text(string.ascii_letters + string.digits, min_size=8, max_size=16).map(lambda word: f"Zq7{word}x9")
SAYINGS = [
    "The NAS password is {}.",
    "Reports read from postgres://app:{}@db.test/main.",
    "路由器的密码是 {}，贴在抽屉里。",
    "2026-03-14: fixed the login bug, api_key={} works now, PR merged.",
]


def examples(count):
    checks = list(HealthCheck)
    return settings(max_examples=count * SCALE, derandomize=SCALE == 1, deadline=None, suppress_health_check=checks)


@pytest.fixture
def fresh(home):
    def start(data):
        shutil.rmtree(home)
        (home / "memories").mkdir(parents=True)
        (home / "memories/MEMORY.md").write_bytes(data)

    return start


@examples(200)
@given(noise)
def test_entries_and_counts_equal_the_hosts(fresh, home, text):
    fresh(text.encode().replace(b"\0", b""))
    host = MemoryStore()
    host.load_from_disk()
    ours = memory_files.read(Home(home), "memory")
    assert (ours.entries, ours.usage["chars"]) == (host.memory_entries, host._char_count("memory"))


@pytest.mark.slow
@examples(80)
@given(memories, encodings)
@example("# Me\n- Likes tea\n- Rides a bike\n§ \n# Me\n- Likes tea\n- Rides a bike", "utf-8")
@example("The kiln is in the yard.\n- §\nThe shed is locked.", "utf-8")
@example("2026-05-11 已修复重复扣减的问题，测试全部通过。§§", "utf-8")
def test_tidy_twice_is_tidy_once_and_undo_is_the_identity(fresh, home, text, encoding):
    fresh(text.replace("\0", "").encode(encoding))
    before = files_under(home / "memories")
    first = run_hmem("tidy", "--apply", "--json")
    assert first.code == 0, first.stderr
    once = files_under(home)
    assert not run_hmem("tidy", "--apply", "--json").json["applied"]
    assert files_under(home) == once
    run_hmem("undo")
    assert files_under(home / "memories") == before


@pytest.mark.slow
@examples(30)
@given(entries, values, st.sampled_from(SAYINGS), encodings)
def test_a_planted_secret_ends_in_the_env_file_alone(fresh, home, others, value, saying, encoding):
    fresh(SEPARATOR.join([*others[:5], saying.format(value), *others[5:]]).encode(encoding))
    commands = (["audit"], ["audit", "--json"], ["tidy"], ["tidy", "--apply", "--json"], ["history"], ["recent"])
    assert value not in "".join(run_hmem(*command).output for command in commands)
    assert holders(home, value) == [".env"]


@examples(100)
@given(noise.filter(lambda value: "\0" not in value))
def test_any_value_survives_the_env_file(fresh, home, value):
    fresh(b"")
    envfile.store(Home(home), {"HMEM_A_VALUE": value, "HMEM_B_VALUE": "b"})
    assert envfile.read(Home(home)) == {"HMEM_A_VALUE": value, "HMEM_B_VALUE": "b"}


@examples(200)
@given(st.binary(max_size=60) | st.builds(str.encode, noise, st.sampled_from(["utf-8", "utf-16-be", "gb18030"])))
def test_history_gives_any_bytes_back(data):
    decoded = verbatim(data)
    assert decoded.data == data
    assert not any("\ud800" <= char <= "\udfff" for char in decoded.text)


@examples(200)
@given(noise)
def test_our_parsers_keep_every_character_and_never_crash(text):
    for cut in (sentences.split, passages.cut):
        assert "".join("".join(part.text.split()) for part in cut(text)) == "".join(text.split())
    assert all(text[found.start : found.end] == found.value for found in finder.find(text))
    parts = [entry.text for entry in layout.intended_entries(text)]
    for pair in hints.alike(parts):
        assert pair.first.span.text in parts[pair.first.text_number]
    assert all(relation.target for relation in markup.relations(text))
    assert all(observation.category is not None for observation in markup.observations(text))
    with contextlib.suppress(HmemError):
        note = Note.parse("a.md", f"---\n{text}\n---\nBody")
        assert Note.parse("a.md", note.render()) == note
