"""Whole turns through the real gateway of each release: the transcripts say what was said, and by whom."""

import base64
import contextlib
import os
import random
import re
import sqlite3
import time

import pytest

from support.gateway import Gateway
from support.hermes import every_release
from support.homes import holders
from support.model import call
from support.transcripts import spoken

pytestmark = [pytest.mark.host, every_release]
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
TOOLSETS = ("memory", "todo", "clarify", "delegation")
PADDING = " Some more words." * 200
SUMMARY = re.compile(r"\[CONTEXT COMPACTION.*?(?:END OF CONTEXT SUMMARY|\Z)", re.DOTALL)
SEED = int(os.environ.get("CAPTURE_SEED", 1))


@pytest.fixture
def gateway(hermes, hmem):
    hermes.configure(
        memory={"nudge_interval": 0},
        approvals={"destructive_slash_confirm": False},
        compression={"protect_last_n": 2, "protect_first_n": 1},
        model={"supports_vision": True},
    )
    hmem("install", "--provider")
    return Gateway(hermes, users=("ann", "bob"), toolsets=TOOLSETS)


def meanwhile(chat, text, then, user="ann", **where):
    """A step of a script: the user writes again while the model is thinking."""

    def step(_):
        chat.post(user, text, **where)
        time.sleep(0.5)
        return then

    return step


def sessions_of(home, user):
    with contextlib.closing(sqlite3.connect(home / "state.db")) as database:
        query = "SELECT id FROM sessions WHERE user_id = ? AND message_count ORDER BY started_at"
        return [name for (name,) in database.execute(query, (user,))]


def everything(home):
    return [line for lines in spoken(home).values() for line in lines]


def test_whatever_the_user_said_is_kept_and_nothing_else_is_theirs(gateway, home, hmem, tmp_path):
    (skill := home / "skills/kitchen/references").mkdir(parents=True)
    (skill / "oven.md").write_text("Ovens.")
    (skill.parent / "SKILL.md").write_text("---\nname: kitchen\ndescription: Cook.\n---\nUse the zebrawood board.\n")
    (photo := tmp_path / "tin.png").write_bytes(base64.b64decode(DOT))
    (lease := tmp_path / "lease.txt").write_text("A zebrawood clause.")
    backlog = "[Recent channel messages]\n[unverified] [Wick] Zebrawood is cheap.\n\n[New message]\nIt is zebrawood."
    team, thread = {"group": "team"}, {"group": "team", "thread": "1"}
    with gateway as chat:
        chat.say("ann", "My oven runs hot.", auto_skill="kitchen")
        chat.say("ann", "/kitchen The flour is in the blue tin.")
        chat.say("ann", "My cat Tamsin is allergic to chicken.", reply_to_message_id="1", reply_to_text="[zebrawood]\n")
        document = {"message_type": "document", "media_urls": [str(lease)], "media_types": ["text/plain"]}
        chat.say("ann", "[Content of lease.txt]:\nA zebrawood clause.\n\nIs it fair?", **document)
        chat.say("ann", "The ferry leaves at nine.", [meanwhile(chat, "Also buy oat milk.", "Too late.")])
        chat.say("ann", "Sort the papers.", [meanwhile(chat, "/steer Invoices go to Halvorsen.", call("todo"))])
        chat.say("ann", "Dust the shelf.", [meanwhile(chat, "/queue Then water the fern.", "Dusted.")])
        steps = [meanwhile(chat, "/steer Use the side door.", call("todo")), meanwhile(chat, "/stop", "Too late.")]
        chat.say("ann", "Lock up.", steps)
        chat.say("ann", "/new")
        picture = {"message_type": "photo", "media_urls": [str(photo)], "media_types": ["image/png"]}
        asked = chat.say("ann", "Is this safe for my cat Tamsin, who is allergic?", **picture).requests[-1]
        assert ("chicken" in asked.user, "image_url" in str(asked.body["messages"][-1])) == (True, True)

        chat.say("ann", "I am allergic to walnuts at lunch.", channel_context=backlog, **team)
        assert re.search(r"ann\b.*walnuts", chat.say("bob", "Am I allergic at lunch?", **team).requests[-1].user)
        chat.say("ann", "I drive the van.", **thread)
        chat.say("bob", "I ride the tandem.", **thread)
    assert sorted(line for line in everything(home) if not line.startswith("assistant: ")) == sorted(
        [
            "user: My oven runs hot.",
            "user: The flour is in the blue tin.",
            "user: My cat Tamsin is allergic to chicken.",
            "user: (Attached: lease.txt) Is it fair?",
            "user: The ferry leaves at nine.",
            "user: Also buy oat milk.",
            "user: Sort the papers.",
            "user: Invoices go to Halvorsen.",
            "user: Lock up.",
            "user: Use the side door.",
            "user: Dust the shelf.",
            "user: Then water the fern.",
            "user: Is this safe for my cat Tamsin, who is allergic?",
            "ann (user): I am allergic to walnuts at lunch.",
            "bob (user): Am I allergic at lunch?",
            "ann (user): I drive the van.",
            "bob (user): I ride the tandem.",
        ]
    )
    assert {line for line in everything(home) if line.startswith("assistant: ")} <= {
        f"assistant: {reply}" for reply in ("Done.", "Dusted.", "Too late.")
    }
    assert hmem("import", "sessions", "--json").json["imported"] == 0
    assert hmem("status", "--json").json["provider"]["faults"] == []


def test_off_the_record_holds_through_a_retry_a_branch_and_an_import(gateway, home, hmem):
    with gateway as chat:
        assert "Hermes still has its own record" in chat.say("ann", "/hmem off").reply
        chat.say("ann", "Brightwater is hiring.", ["Brightwater, then."])
        chat.say("bob", "The kiln is booked.")
        chat.say("ann", "/hmem on")
        chat.say("ann", "The van is blue.")
        chat.say("ann", "/retry", ["Blue it is."])
        chat.say("ann", "/hmem off")
        chat.say("ann", "Brightwater pays well.")
        chat.say("ann", "/branch")
        chat.say("ann", "Brightwater has called.")
        chat.say("ann", "/hmem on")
        chat.say("ann", "The shed is green.")
    assert [line for line in everything(home) if "lue" in line] == ["user: The van is blue.", "assistant: Blue it is."]
    gateway.hermes.run("sessions", "delete", sessions_of(home, "ann")[0], "--yes")
    assert "user: The van is blue." not in hmem("search", "van blue").output
    hmem("import", "sessions")
    assert holders(home / "hmem", "Brightwater") == holders(home / "hmem", "van is blue") == []
    assert {"user: The kiln is booked.", "user: The shed is green."} < set(everything(home))


class Player:
    """Plays random moves. Every line has a number of its own, and each session the numbers that should stand."""

    def __init__(self, gateway, home, seed):
        self.gateway, self.home, self.random, self.count = gateway, home, random.Random(seed), 0
        self.exchanges = {"ann": 0, "bob": 0}
        """How many plain ones there are to take back, at the end of each user's conversation."""
        self.compressed = set()

    def text(self, opening):
        self.count += 1
        return f"{opening} {self.count} is about the harbour."

    def answer(self, request):
        return self.text("Reply") + PADDING if request.tools else "They spoke of the harbour."

    def say(self, user):
        self.gateway.say(user, self.text("Message"), self.answer)
        self.exchanges[user] += 1

    def interrupt(self, user):
        steps = [meanwhile(self.gateway, self.text("Message"), self.text("Reply"), user), self.answer, self.answer]
        self.gateway.say(user, self.text("Message"), steps)
        self.exchanges[user] = 0

    def retry(self, user):
        self.say(user)
        self.gateway.say(user, "/retry", self.answer)

    def undo(self, user):
        self.gateway.say(user, "/undo")

    def compress(self, user):
        for _ in range(4 - self.exchanges[user]):
            self.say(user)
        # Hermes 0.19 deletes the compressed rows at the next /retry. They were never taken back.
        self.gateway.say(user, "/compress", self.answer)
        self.exchanges[user] = 0
        self.compressed |= self.rows("compacted")

    def restart(self, _user):
        self.gateway.__exit__()
        self.gateway.__enter__()

    def delete(self, user):
        self.say(user)
        doomed = sessions_of(self.home, user)[-1]
        self.gateway.say(user, "/new")
        self.gateway.hermes.run("sessions", "delete", doomed, "--yes")
        self.exchanges[user] = 0

    def rows(self, condition):
        """Each numbered line of these rows, with its user. Of its copies, the latest counts."""
        query = f"""SELECT user_id, session_id, content, {condition} FROM messages
            JOIN sessions ON sessions.id = session_id ORDER BY messages.id"""
        with contextlib.closing(sqlite3.connect(self.home / "state.db")) as database:
            found = {
                (user, session, line): holds
                for user, session, content, holds in database.execute(query)
                for line in re.findall(r"(?:Message|Reply) \d+", SUMMARY.sub("", content or ""))
            }
        return {line for line, holds in found.items() if holds}

    def standing(self):
        alive = {name for user in self.exchanges for name in sessions_of(self.home, user)}
        lines = self.rows("active OR compacted") | (self.compressed - self.rows("NOT (active OR compacted)"))
        return sorted({(user, line) for user, session, line in lines if session in alive})


def test_after_random_moves_the_transcripts_equal_the_record(gateway, home, hmem):
    """CAPTURE_SEED picks another game."""
    player = Player(gateway, home, SEED)
    moves = ["say", "interrupt", "retry", "undo"] * 2 + ["compress", "compress", "restart", "delete"]
    player.random.shuffle(moves)
    with gateway:
        for move in ["say", *moves]:
            getattr(player, move)(player.random.choice(["ann", "bob"]))
        for user in player.exchanges:
            gateway.say(user, "/new")
            player.say(user)
    kept = [
        (scope.rpartition(":")[2], number)
        for (scope, _), lines in spoken(home).items()
        for line in lines
        for number in re.findall(r"(?<=^user: )Message \d+|(?<=^assistant: )Reply \d+", line) or [line]
    ]
    assert player.compressed
    assert sorted(kept) == player.standing(), (set(kept) ^ set(player.standing()), moves)
    assert hmem("import", "sessions", "--json").json["imported"] == 0


def test_off_the_record_in_a_terminal_before_the_first_turn(gateway, home, hmem):
    gateway.hermes.variables["HERMES_INTERACTIVE"] = "1"  # As `hermes chat` sets it.
    gateway.hermes.python("""
        from cli import HermesCLI
        from hermes_cli.plugins import discover_plugins

        discover_plugins()
        terminal = HermesCLI()
        terminal.process_command("/hmem off")
        terminal.chat("Brightwater is hiring.")
        terminal.process_command("/hmem on")
        terminal.chat("The shed is green.")
        terminal.agent.shutdown_memory_provider([])
    """)
    hmem("import", "sessions")
    assert (everything(home), holders(home / "hmem", "Brightwater")) == (
        ["user: The shed is green.", "assistant: Done."],
        [],
    )
