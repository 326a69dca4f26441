import json

import pytest

from support.homes import files_under, holders, read_entries, write_entries
from support.judging import id_of, notes_text, passages, tidy

RULE = "Frozen loads → cold van."
TYRES = (
    "Tyres come from Brasswick on Canal Road, account 40417, and the winter set is stored at their unit on shelf 12."
)
FUEL = (
    "Fuel is bought with the bunker card at the Quayside station, pumps 5 and 6, and is billed monthly as a PDF file."
)
TRAILMAP = "trailmap is a hiking app in ~/src/trailmap, built with SvelteKit, MapLibre and a small Go tile server."
PORTS = ("The shed wiki listens on port 81.", "The shed wiki listens on port 82.")
NOW = ("--apply", "--target", "1")


def findings(hmem, kind):
    return [finding for finding in hmem("audit", "--json").json["findings"] if finding["kind"] == kind]


def moved(home, name):
    return (home / "hmem/notes/moved" / f"{name}.md").read_text("utf-8")


def test_an_id_outlasts_changes_to_other_entries(home):
    write_entries(home, TYRES, f"{RULE} Pallets take the truck.")
    before = {passage["text"]: passage["id"] for passage in passages()}
    write_entries(home, FUEL, f"{RULE} Pallets take the truck.", TYRES)
    assert before.items() <= {passage["text"]: passage["id"] for passage in passages()}.items()
    assert max(map(len, before.values())) <= 6


def test_a_move_waits_until_room_is_needed_and_only_new_text_is_unjudged(home, hmem):
    write_entries(home, RULE, f"{TYRES} {FUEL}")
    entry = id_of("Tyres").partition(".")[0]
    assert tidy("--apply", "--json", keep=id_of("Frozen"), move={"Fleet": [entry]}).json["steps"] == []
    write_entries(home, f"{RULE} Pallets take the truck.", f"{TYRES} {FUEL}", "Never " + "x" * 1600)
    assert [passage["judged"] for passage in passages()] == [True, False, True, True, False]
    assert not hmem("tidy", "--apply", "--json").json["draft"]
    assert f"{TYRES} {FUEL}" in moved(home, "Fleet")


def test_text_that_left_and_is_saved_again_is_judged_afresh(home):
    write_entries(home, RULE, f"{TYRES} {FUEL}")
    tidy("--apply", move={"Fleet": [id_of("Tyres"), id_of("Fuel")]})
    tidy(*NOW)
    write_entries(home, *read_entries(home), f"{TYRES} {FUEL}")
    assert not any(passage["judged"] for passage in passages())


def test_verdicts_are_undone_in_any_order(home, hmem):
    write_entries(home, RULE, TYRES)
    first = tidy("--apply", "--json", keep=[id_of("Frozen")]).json["change"]
    tidy("--apply", keep=[id_of("Tyres")])
    assert hmem("undo", first).code == 0
    assert [passage["judged"] for passage in passages()] == [False, True]


def test_only_what_was_judged_leaves(case, home):
    case("nearly-full")
    steps = tidy("--json", archive=[id_of("Wind speeds")]).json["steps"]
    assert [step["text"][:11] for step in steps] == ["Wind speeds"]


def test_an_opening_does_not_leave_a_bare_order_behind(home):
    write_entries(home, entry := f"{TRAILMAP} {TYRES} Uses pnpm, never npm.", FUEL + " " + FUEL.replace("Fuel", "Oil"))
    tidy(*NOW, move={"Projects": [id_of("trailmap"), id_of("Fuel is"), id_of("Oil is")]}, keep=[id_of("pnpm")])
    assert read_entries(home)[0] == entry


def test_a_passage_outranks_its_entry_and_the_rest_stays_judged(home):
    write_entries(home, "Printer: fixed the jam today, PR #12 merged. Duplex needs the IPP driver.")
    log = id_of("jam")
    assert tidy("--apply", keep=[log.partition(".")[0]], archive=[log]).code == 0
    assert [(one["text"], one["verdict"]) for one in passages()] == [("Printer: Duplex needs the IPP driver.", "keep")]


@pytest.mark.parametrize(
    ("verdicts", "code", "cause"),
    [
        ('{"keep": ["RULE", "m000"]}', 1, "'m000'"),
        ('{"keep": ["RULE"], "archive": ["RULE"]}', 1, "RULE has two verdicts, keep and archive"),
        ('{"move": {"A": ["RULE"], "B": ["RULE"]}}', 1, "RULE has two verdicts"),
        ('{"same": [["RULE", "FACT"]], "archive": ["RULE"]}', 1, "RULE comes first"),
        ('{"same": [["RULE"]]}', 2, "two different ids"),
        ('{"delete": ["RULE"]}', 2, "no verdict `delete`"),
        ('{"move": ["RULE"]}', 2, '{"TOPIC": ["ID"]}'),
        ('{"keep": [1]}', 2, "`keep`"),
        ('{"keep": ["RULE"], "keep": ["FACT"]}', 2, "stands twice"),
        ('{"move": {"???": ["RULE"]}}', 2, "The topic"),
        ('{"no_secret": ["RULE"]}', 1, "Nothing in RULE"),
        ('{"secret": {"RULE": "token"}}', 1, "the words just before"),
        ('{"keep": [\n"RULE",]}', 2, "line 2"),
        ("[]", 2, "one object"),
    ],
)
def test_a_wrong_call_is_refused_by_name(verdicts, code, cause, home, hmem):
    write_entries(home, RULE, TYRES)
    rule, before = id_of("Frozen"), read_entries(home)
    result = hmem(
        "tidy", "--apply", "--verdicts", "-", stdin=verdicts.replace("RULE", rule).replace("FACT", id_of("Tyres"))
    )
    assert (result.code, cause.replace("RULE", rule) in result.stderr) == (code, True), result.stderr
    assert (read_entries(home), any(passage["judged"] for passage in passages())) == (before, False)


def test_a_named_conflict_is_held_and_reported_until_one_call_settles_it(home, hmem):
    write_entries(home, TYRES, FUEL, TRAILMAP)
    a, b = id_of("Tyres"), id_of("Fuel")
    assert tidy(*NOW, "--json", conflict=[[a, b]], move={"Fleet": [a, b]}).json["steps"] == []
    assert [(found["ids"], found["guess"]) for found in findings(hmem, "contradiction")] == [([a, b], False)]
    assert hmem("tidy", "--apply", "--verdicts", json.dumps({"archive": [b]})).code == 0
    assert (findings(hmem, "contradiction"), FUEL in moved(home, "memory-log")) == ([], True)


def test_a_false_alarm_is_not_raised_again(home, hmem):
    write_entries(
        home,
        *PORTS,
        "2026-03-09: merged accounts share one invoice.",
        "See the ship-ferry skill.",
    )
    alarms = hmem("audit", "--json").json["findings"]
    assert {"contradiction", "stale", "pointer"} <= {finding["kind"] for finding in alarms}
    tidy("--apply", false_alarm=[passage["id"] for passage in passages()])
    assert hmem("audit").code == 0


def test_a_repeat_is_archived_and_a_differing_value_is_pointed_out(home):
    write_entries(home, *PORTS)
    ids = [passage["id"] for passage in passages()]
    assert "a value or a denial differs" in tidy("--apply", same=[ids], keep=ids).stdout
    assert (read_entries(home), PORTS[1] in notes_text(home)) == ([PORTS[0]], True)


def test_an_entry_changes_file_whole_and_stays_judged(home):
    write_entries(home, RULE, "Wanjiru reads in the cab. Two lines at most.")
    tidy("--apply", other_file=[id_of("cab").partition(".")[0]])
    assert read_entries(home, "USER.md") == ["Wanjiru reads in the cab. Two lines at most."]
    assert [passage["judged"] for passage in passages()] == [False, True, True]


def test_a_missed_secret_moves_without_being_repeated(home, hmem):
    write_entries(home, "The side gate opens to heronwalk. Deliveries use it.", RULE)
    gate = id_of("side gate")
    result = tidy("--apply", secret={gate: "opens to"}, keep=[gate.partition(".")[0]])
    assert (holders(home, "heronwalk"), "heronwalk" in result.output) == ([".env"], False)
    assert [passage["judged"] for passage in passages()] == [True, True, False]


@pytest.mark.parametrize("entry", ["The demo password is Tall-Heron-4471.", "Its password is sunshine."])
def test_no_secret_holds_until_it_is_undone(entry, home, hmem):
    write_entries(home, entry)
    assert "[secret]" in passages()[0]["text"]
    tidy("--apply", no_secret=[passages()[0]["id"]])
    assert (passages()[0]["text"], hmem("tidy", "--json").json["steps"], hmem("audit").code) == (entry, [], 0)
    assert not (home / ".env").exists()
    hmem("undo")
    assert "[secret]" in passages()[0]["text"]


def test_a_doubtful_value_is_a_question_and_is_neither_moved_nor_printed(home, hmem):
    write_entries(home, "Its password is sunshine.")
    assert [finding["guess"] for finding in findings(hmem, "secret")] == [True]
    assert "sunshine" not in hmem("audit", "--json").output + tidy(archive=[passages()[0]["id"]]).output
    assert hmem("tidy", "--apply", "--json").json["steps"] == []


def test_the_text_of_an_earlier_false_alarm_goes_back(home, hmem):
    write_entries(home, "Keys are filed in $HMEM_FILED_VALUE by year.")
    (home / ".env").write_text("HMEM_FILED_VALUE='Desktop/'\n")
    (finding,) = findings(hmem, "pointer")
    assert "goes back" in tidy("--apply", no_secret=finding["ids"]).stdout
    assert read_entries(home) == ["Keys are filed in Desktop/ by year."]


def test_a_judged_plan_is_not_printed_twice(case, home):
    case("nearly-full")
    before = files_under(home)
    log = [id_of("double-alert")]
    assert ("double-alert" in tidy(archive=log).stdout, files_under(home)) == (True, before)
    assert "double-alert" not in tidy("--apply", archive=log).stdout


def test_a_file_of_rules_says_why_it_stays_full(home, hmem):
    write_entries(home, *(f"Never ship crate {number} before the harbour master has signed." for number in range(34)))
    printed = tidy("--apply", keep=[passage["id"] for passage in passages()]).stdout
    assert all(words in printed for words in ("judged to be needed", "memory_char_limit"))


def test_an_entry_with_a_doubtful_value_moves_only_once_that_is_settled(home):
    write_entries(home, f"{TYRES} {FUEL} Its password is sunshine.")
    doubted = id_of("[secret]")
    move = {"Fleet": [doubted.partition(".")[0]]}
    held = tidy("--target", "1", "--json", move=move).json
    assert (held["steps"], any(doubted in warning for warning in held["warnings"])) == ([], True)
    tidy(*NOW, move=move, no_secret=[doubted])
    assert "sunshine" in moved(home, "Fleet")
