"""What search and prefetch find, and what they keep back."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bench.recall_notes import score
from hmem.recall import search, selection, transcripts
from hmem.recall.transcripts import Turn
from hmem.store.scope import Viewer
from support.homes import DATA, write_entries

NOTES = {
    "verb": "We painted the fence and bought hinges.",
    "snake": "Set default_pool_size to 40.",
    "camel": "The bug is in parseInvoiceDate.",
    "old": "The gateway ran 2.1.3 until spring.",
    "new": "The gateway runs v2.3.1 now.",
    "path": "Edit /etc/nginx/sites/shop.conf on the proxy.",
    "zh": "生产环境的Redis内存上限是8GB，猫不能进机房。",
    "ja": "粗大ごみは電話で予約する。",
    "ko": "보일러는 가을에 점검을 받는다.",
    "th": "ร้านกาแฟเปิดเจ็ดโมง",
    "hi": "किराया पहली तारीख को देना है",
    "fr": "La crèche ferme tôt.",
    "ru": "Насосы храним в сарае.",
    "cpp": "The firmware is in C++.",
    "c": "The driver is in C.",
    "hyphen": "The Wi-Fi drops upstairs.",
}
FINDS = {
    "painting": "verb", "buy": "verb", "default_pool_size": "snake", "defaultPoolSize": "snake", "invoice": "camel",
    "gateway 2.3.1": "new", "gateway v2.1.3": "old", "shop.conf": "path", "/etc/nginx": "path", "内存": "zh",
    "redis": "zh", "ＲＥＤＩＳ": "zh", "猫": "zh", "予約": "ja", "보일러 점검": "ko", "กาแฟ": "th", "किराया": "hi",
    "creche": "fr", "где насосом": "ru", "C++": "cpp", "wifi": "hyphen",
}  # fmt: skip


def talk(store, session, day, *lines, scope="global"):
    said = [line.split(": ", 1) for line in lines]
    turns = [Turn(f"{session}{at}", session, f"{day}T10:00:00", *pair) for at, pair in enumerate(said)]
    transcripts.append(store, scope, "conversations", turns)


def test_words_are_found_in_any_form_and_script(put, ids):
    for name, text in NOTES.items():
        put(f"{name}.md", text, title="Note")
    assert {query: ids(query)[:1] for query in FINDS} == {query: [name] for query, name in FINDS.items()}


@pytest.mark.parametrize(
    "query",
    ['"lamp', "lamp AND NOT", "lead: lamp*", "NEAR(lamp", "lamp'; DROP TABLE words;--", "lamp\0\ud800", "{x} ^lamp %",
     "lamp on 31 February 2023", "lamp " + "x" * 100_000, " ".join(map(str, range(50_000))) + " lamp"],
    ids=range(10),
)  # fmt: skip
def test_query_syntax_is_only_text(put, ids, query):
    put("a.md", "The lamp is broken.")
    assert ids(query) == ["a"]


@pytest.mark.slow
@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text())
def test_any_text_can_be_searched_for(store, put, ids, text):
    put("a.md", "lamp")
    assert ids(f"lamp {text}") == ["a"]
    assert set(ids(text, using=search.prefetch)) <= {"a"}


def test_an_answer_is_found_by_its_question(store, ids):
    talk(store, "s", "2024-03-02", "Ines: Lovely weather.", "Bo: Which telescope did you pick?", "Ines: A Dobsonian.")
    assert ids("What telescope does Ines have?")[0] == "s2"


def test_the_named_speaker_and_date_come_first(store, ids, monkeypatch):
    talk(store, "a", "2023-03-02", "Ines: I cooked a stew.")
    talk(store, "b", "2024-07-19", "Ines: I cooked a curry.")
    talk(store, "c", "2024-11-05", "Bo: I cooked a pie.")
    monkeypatch.setenv("HMEM_NOW", "2024-07-20T09:00:00")
    firsts = {
        "what did Bo cook": "c0", "cooked on 2 March 2023": "a0", "cooked July 19th": "b0", "cooked in March": "a0",
        "cooked 2024-07-19": "b0", "cooked in 2023": "a0", "what happened yesterday": "b0", "2023年3月2日": "a0",
    }  # fmt: skip
    assert {query: ids(query)[0] for query in firsts} == firsts


def test_a_note_about_a_speaker_is_found_by_the_name(store, put, ids):
    talk(store, "s", "2024-03-02", "Ines: Somebody had a birthday.")
    put("ines.md", "Her birthday is 4 May.", title="Ines")
    put("bo.md", "His birthday is 9 June.", title="Bo")
    assert ids("Ines birthday")[0] == "ines"


def test_scope_is_applied_before_the_best_are_chosen(store, put, ids):
    for number in range(150):
        put(f"theirs/{number}.md", "Salary review salary.", title="Salary review", scope="user:slack:7")
    talk(store, "s", "2024-03-02", "Bo: My salary review went well.", scope="workspace:other")
    put("mine.md", "A word about salary.")
    assert ids("salary review", k=1) == ids("salary review") == ["mine"]
    assert "mine" not in ids("salary word", viewer=Viewer("user:slack:7"))
    assert ids("salary", viewer=Viewer("user:slack:8")) == []


def test_notes_of_others_do_not_move_a_score(store, put):
    put("mine.md", "A word about salary.")
    before = search.search(store, Viewer(), "salary word")
    put("theirs.md", "Salary.", scope="user:slack:7")
    assert search.search(store, Viewer(), "salary word") == before


def test_explicit_ranks_first_and_archives_last(put, ids):
    text = "Deploys go through Argo."
    put("a.md", text, tier="record", status="approved", priority="explicit")
    put("b.md", text, tier="record", status="approved")
    put("c.md", text)
    put("d.md", text, tier="archive")
    put("e.md", text, tier="record", status="rejected")
    assert ids("argo deploys") == ["a", "b", "c", "d"]


def test_a_long_note_is_one_hit_with_the_part_that_matched(store, put):
    filler = "\n\n".join(f"Paragraph {number} covers the routine. " * 8 for number in range(60))
    put("long.md", f"{filler}\n\n## Heron\n\nThe heron nests by the weir.\n\n## More\n\n{filler}")
    put("short.md", "Another routine.")
    (hit,) = search.search(store, Viewer(), "heron weir")
    assert hit.text == "## Heron\n\nThe heron nests by the weir."
    assert sorted(hit.id for hit in search.search(store, Viewer(), "routine")) == ["long", "short"]


def test_prefetch_leaves_out_what_is_unreviewed_or_in_the_prompt(home, store, put, ids):
    put("pending.md", "The kiln fires slowly.", tier="record")
    put("system.md", "The kiln fires on Mondays.", tier="system", status="approved")
    put("copy.md", "The kiln fires at night.")
    put("skipped.md", "The kiln fires twice.")
    put("wanted.md", "The kiln fires to cone six.")
    write_entries(home, "The kiln fires at night.")
    assert len(ids("kiln fires")) == 6
    hits = search.prefetch(store, Viewer(), "kiln fires", skip=lambda hit: hit.id == "skipped")
    assert [hit.id for hit in hits] == ["wanted"]


@pytest.mark.parametrize("filler", ["More words. ", "more words, ", "x" * 12])
def test_prefetch_cuts_long_hits_to_the_part_that_matters(store, put, filler):
    for number in range(9):
        put(f"{number}.md", f"{filler * 25} The kiln fires batch {number}. {filler * 25}")
    hits = search.prefetch(store, Viewer(), "kiln fires", 9)
    assert sum(len(hit.text) for hit in hits) <= selection.CHARACTERS
    assert len(hits) == 9
    assert all(f"batch {hit.id}." in hit.text and "…" in hit.text for hit in hits)


def test_prefetch_finds_the_question_in_a_long_message_and_ignores_small_talk(store, put, ids):
    put("kiln.md", "The kiln fires to cone six.")
    talk(store, "s", "2024-03-02", "user: Good morning! Thanks, continue.", "assistant: Done. Perfect timing.")
    message = "I spent the weekend clearing the garage and found boxes of old clay. What cone does the kiln fire to?"
    assert ids(message, using=search.prefetch) == ["kiln"]
    for chat in ("good morning", "thanks", "continue", "perfect", "", "?"):
        assert ids(chat, using=search.prefetch) == []


@pytest.mark.parametrize("name", ["notes.json", "notes-second.json"])
def test_the_labelled_notes(name):
    figures = score(DATA / name)
    assert figures["top3"] >= 90
    assert figures["prefetch_found"] >= 80
    assert figures["prefetch_silent"] >= 85


def test_the_command_answers_each_line(hmem, put, tmp_path):
    put("a.md", "The lamp\u2028is broken.", title="Lamp")
    (queries := tmp_path / "queries.txt").write_text("lamp\r\n\r\nnothing here\r\n", "utf-16", newline="")
    lines = hmem("search", "--queries", queries, "--json").stdout.splitlines()
    assert [[hit["path"] for hit in json.loads(line)["hits"]] for line in lines] == [["a.md"], [], []]
    assert "Lamp" in hmem("search", "broken", "lamp").stdout
    assert hmem("search").code == hmem("search", "--queries", tmp_path / "absent").code == 2


def test_the_command_searches_one_project(hmem, home, put):
    put("own.md", "The lamp at home.")
    (home / "work").mkdir()
    (home / "work" / "theirs.md").write_text("The lamp at work.")
    (home / "hmem" / "config.yaml").write_text("projects:\n  work: ../work\n")
    assert [hit["id"] for hit in hmem("search", "lamp", "--project", "work", "--json").json["hits"]] == ["theirs"]
    assert [hit["id"] for hit in hmem("search", "lamp", "--json").json["hits"]] == ["own"]


def test_searching_an_empty_home_writes_nothing(hmem, home):
    assert hmem("search", "lamp", "--json").json["hits"] == []
    assert not (home / "hmem").exists()


def test_more_hits_begin_with_the_same_ones(store, put, ids):
    words = ["otter", "heron", "weir", "reed", "mill"]
    for number in range(120):
        text = f"The {words[number % 5]} by the {words[number % 3]}, sighting {number}."
        talk(store, f"s{number % 9}-{number}-", f"2024-03-{number % 28 + 1:02}", f"user: {text}", f"assistant: {text}")
        put(f"{number % 30}.md", text)
    for query in ("otter", "heron by the weir", "otter reed mill in March"):
        many = ids(query, 200)
        assert len(set(many)) == len(many) > 50
        assert [ids(query, k) for k in (3, 10, 50)] == [many[:3], many[:10], many[:50]]


def test_the_history_of_a_subject_is_one_call(store, hmem):
    said = {"2023-11-02": "The van cost 900.", "2024-02-03": "The lorry was sold.", "2024-01-05": "The van broke down."}
    for day, text in said.items():
        talk(store, day, day, f"user: {text}")

    def days(*options):
        return [hit["date"] for hit in hmem("search", "van", "--also", "lorry", *options, "--json").json["hits"]]

    assert days("--order", "time") == sorted(said)
    assert days("--order", "time", "--since", "2024") == sorted(said)[1:]
    assert days("--since", "2023-11-03", "--until", "2024-01") == ["2024-01-05"]
    assert "not a date" in hmem("search", "van", "--since", "spring").stderr
    assert "before it begins" in hmem("search", "van", "--since", "2024", "--until", "2023").stderr
