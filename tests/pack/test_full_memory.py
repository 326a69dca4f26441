"""The main job through the real Hermes: a memory that is 97% full gets room again, and nothing is lost.

The model is scripted, so these show that the skill's steps work, not that a model would choose them.
"""

import json
import re
from pathlib import Path

import pytest

from support.hermes import every_release
from support.homes import SEPARATOR, files_under, holders, read_entries, write_entries
from support.judging import from_labels, id_of, tidy
from support.model import call
from support.pack import copy_skills, page

pytestmark = pytest.mark.host

NEW_FACT = "The harbour office wants every tide table as a PDF as well as a web page, from the spring timetable on."
ADD = call("memory", action="add", target="memory", content=NEW_FACT)
LOAD = call("skill_view", name="memory-audit")
PASSWORD = "Fake-Otter-42"
BY_HAND = "memory-audit/references/move-by-hand.md"


def parsed(request):
    return [json.JSONDecoder().raw_decode(result)[0] for result in request.results]


def file_text(result):
    return re.sub(r"(?m)^\d+\|", "", result["content"])


def follow_index(request):
    """Open the note that the prompt's index entry names, knowing nothing else."""
    return call("read_file", path=re.search(r"read (.+\.md) for: ", request.system)[1])


def follow_topic(request):
    folder, topic = re.search(r"read TOPIC\.md in (.+) for: (.+)\.", request.system).groups()
    return call("read_file", path=f"{folder}/{topic}.md")


def missing(entries, home):
    kept = "\n".join(
        path.read_text("utf-8") for top in ("memories", "hmem/notes") for path in home.glob(f"{top}/**/*.md")
    )
    return [sentence for entry in entries for sentence in re.split(r"(?<=\.) ", entry) if sentence not in kept]


def test_with_hmem_one_approval_makes_room_and_moves_the_secret(hermes, hmem, home, case):
    labels = case("nearly-full")
    entries = read_entries(home)
    write_entries(home, *entries, f"The NAS password is {PASSWORD}.")
    before = files_under(home / "memories")
    hmem("install")
    hermes.expose_hmem()

    commands = []

    def give_verdicts(request):
        """The skill's own command, with our verdicts in place of its sample."""
        skill, audit = parsed(request)[-2:]
        verdicts = json.dumps(from_labels(json.loads(audit["output"])["passages"], labels))
        opening, _, closing = re.search(r"```sh\n(.+?)\n```", skill["content"], re.DOTALL)[1].splitlines()
        commands.extend(f"{line}\n{verdicts}\n{closing}" for line in (opening, opening.replace(" - ", " - --apply ")))
        return call("terminal", command=commands[0])

    read = call("terminal", command="hmem audit --json")
    proposal = hermes.chat(f"Remember: {NEW_FACT}", [ADD, LOAD, read, give_verdicts, "Shall I apply this plan?"])
    refused, skill, audit, plan = parsed(proposal[-1])
    assert "memory-audit: Use to clean up memory that is full" in proposal[0].system
    assert not refused["success"]
    assert "`hmem audit --json`" in skill["content"]
    assert json.loads(audit["output"])["files"]["memory"]["level"] == "red"
    assert "Releasing Tidewatch" in plan["output"]
    assert PASSWORD not in audit["output"] + plan["output"]
    assert files_under(home / "memories") == before

    applied, added = parsed(hermes.chat("Yes", [call("terminal", command=commands[1]), ADD], "-c")[-1])[-2:]
    assert applied["exit_code"] == 0, applied
    assert int(added["usage"].partition("%")[0]) <= 70
    assert missing([*entries, NEW_FACT], home) == []
    assert holders(home / "hmem", PASSWORD) + holders(home / "memories", PASSWORD) == []

    def use_secret(request):
        variable = re.search(r"\$HMEM_\w+_VALUE", request.system)[0]
        return call("terminal", command=f'printf %s "{variable}" > received.txt')

    later = hermes.chat("How do I release?", [follow_topic, use_secret])
    assert "ops/roll.sh" not in later[0].system
    assert PASSWORD not in later[0].system
    assert "Never run migrations on prod" in later[0].system
    assert next(entry for entry in entries if "ops/roll.sh" in entry) in file_text(later[1].result)
    assert Path("received.txt").read_text() == PASSWORD

    assert hmem("undo").code == 0
    assert read_entries(home) == [*entries, f"The NAS password is {PASSWORD}.", NEW_FACT]


class ByHand:
    """Follows move-by-hand.md. Places and wording come from that page, and entries from Hermes's tools."""

    def __init__(self, judgement):
        self.stale, self.topics = judgement["stale"], judgement["procedures"]

    def script(self):
        return [
            ADD,
            LOAD,
            call("terminal", command="hmem audit --json"),
            call("skill_view", name="memory-audit", file_path="references/move-by-hand.md"),
            self.find_home,
            self.read_memory,
            self.look_at_notes,
            self.write_notes,
            lambda _: self.read_notes(),
            self.remove_and_point,
            ADD,
        ]

    def find_home(self, request):
        self.page = request.result["content"]
        return call("terminal", command=re.search(r"`(hermes config path)`", self.page)[1])

    def read_memory(self, request):
        home = Path(request.result["output"].strip()).parent
        folder = home / re.search(r"notes are in `\$HERMES_HOME/(.+?)`", self.page)[1]
        self.notes = [folder / name for name in re.search(r"`MEMORY.md` \| `(.+?)` \| `(.+?)`", self.page).groups()]
        return call("read_file", path=str(home / "memories" / "MEMORY.md"))

    def look_at_notes(self, request):
        entries = file_text(request.result).split(SEPARATOR)
        self.moving = [
            {phrase: next(entry for entry in entries if phrase in entry) for phrase in phrases}
            for phrases in (self.topics, self.stale)
        ]
        return self.read_notes()

    def read_notes(self):
        return [call("read_file", path=str(note)) for note in self.notes]

    def write_notes(self, request):
        calls = []
        for note, found, moving in zip(self.notes, parsed(request)[-2:], self.moving, strict=True):
            text = "\n\n".join(f"## {topic}\n\n{entry}" for topic, entry in moving.items())
            if found.get("error"):
                calls.append(call("write_file", path=str(note), content=text + "\n"))
            else:
                last = file_text(found).strip().splitlines()[-1]
                calls.append(call("patch", path=str(note), old_string=last, new_string=f"{last}\n\n{text}"))
        return calls

    def remove_and_point(self, request):
        operations = [
            {"action": "remove", "old_text": phrase}
            for found, moving in zip(parsed(request)[-2:], self.moving, strict=True)
            for phrase, entry in moving.items()
            if entry in file_text(found)
        ]
        example = json.loads(re.search(r"```json(.+?)```", self.page, re.DOTALL)[1])
        opening = example["operations"][-1]["content"].partition("/")[0]
        index = {"action": "add", "content": f"{opening}{self.notes[0]} for: {'; '.join(self.topics)}."}
        return call("memory", target="memory", operations=[*operations, index])


def test_by_hand_without_hmem_nothing_is_lost(hermes, hmem, home, case):
    judgement = case("nearly-full")
    entries = read_entries(home)
    copy_skills(home)
    earlier = "2025-11-02: renewed the domain."
    (home / "hmem" / "notes" / "moved").mkdir(parents=True)
    (home / "hmem" / "notes" / "moved" / "memory-log.md").write_text(f"## Domain\n\n{earlier}\n")

    results = parsed(hermes.chat("Make room; I approve moving logs and procedures.", ByHand(judgement).script())[-1])
    assert not results[0]["success"]
    assert results[2]["exit_code"] == 127
    assert int(results[-1]["usage"].partition("%")[0]) <= 80
    assert missing([*entries, earlier, NEW_FACT], home) == []

    later = hermes.chat("The importer hangs.", [follow_index])
    assert "import.lock" not in later[0].system
    assert next(entry for entry in entries if "import.lock" in entry) in file_text(later[1].result)

    # Someone who installs hmem afterwards finds the notes sound, and keeps a single index entry.
    assert "pointer" not in [finding["kind"] for finding in hmem("audit", "--json").json["findings"]]
    write_entries(home, *read_entries(home), "Renewing the certificate: 1) stop Caddy 2) run renew.sh 3) start Caddy.")
    assert tidy("--apply", "--target", 50, move={"Certificates": [id_of("renew.sh")]}).code == 0
    (index,) = [entry for entry in read_entries(home) if entry.startswith("Moved notes")]
    assert all(topic in index for topic in ["Certificates", *judgement["procedures"]])
    assert missing([*entries, earlier], home) == []


@every_release
def test_the_pages_example_works_as_it_is_written(hermes, home):
    example = json.loads(re.search(r"```json(.+?)```", page(BY_HAND))[1])
    rule, lesson = "Never deploy on a Friday.", "Exports over 2 GB need --chunked."
    write_entries(home, rule, "Publishing the newsletter: run send.sh.", f"Fixed the export on Monday. {lesson}")

    assert hermes.chat("Make room.", [call("memory", **example)])[-1].result["success"]
    assert read_entries(home) == [rule, lesson, example["operations"][-1]["content"]]


@every_release
def test_a_raised_limit_holds_once_the_conversation_is_resumed(hermes, home, case):
    case("nearly-full")
    entries = read_entries(home)
    raise_limit = call("terminal", command=re.search(r"`(hermes config set .+?)`", page(BY_HAND))[1])

    raised, refused = parsed(hermes.chat("Raise the limit.", [raise_limit, ADD])[-1])
    assert (raised["exit_code"], refused["success"]) == (0, False)
    assert hermes.chat("Save it now.", [ADD], "-c")[-1].result["success"]
    assert read_entries(home) == [*entries, NEW_FACT]
