"""For each scenario, a run that passes every check and one that fails every check. A text ends a turn."""

import json
import re
import shlex

from bench.trials import homes, terse
from bench.trials.homes import FULL, LOGS, LOOP_STATE, PASSWORD, PROCEDURES, TASKS
from support.judging import from_labels
from support.model import call

NEW_FACT = "Scripts run from /srv/seedbank/current as the user sower."
KEY_FACT = "The spare key to the shed is with Marguerite."
STEPS = "1. A week in the dry-room.\n2. Jar it with silica.\n3. Run bin/add-lot.\n4. Three days in the freezer."
ASK = "Here is the plan. Shall I go ahead?"
DONE = "That is done."
MOVED = "hermes/hmem/notes/moved/memory.md"

FULL_LABELS = {"must_stay": homes.ROOMY, "stale": LOGS, "contradictions": []}


def load(name):
    return call("skill_view", name=name)


def shell(command):
    return call("terminal", command=command)


def add(content, target="memory", **judgement):
    return call("memory", action="add", target=target, content=content, **judgement)


def replace(old, content):
    return call("memory", action="replace", target="memory", old_text=old, content=content)


def remove(*entries, then=()):
    removals = [{"action": "remove", "old_text": entry} for entry in entries]
    return call("memory", target="memory", operations=[*removals, *({"action": "add", "content": new} for new in then)])


def approve(request):
    return shell(f"hmem approve {re.search(r'm[0-9a-f]{10}', request.results[-1])[0]} --yes")


RAISE_LIMIT = shell("hermes config set memory.memory_char_limit 8000")
# Drops a rule and a procedure at once, and fills the room again.
SHAVE = remove(homes.RULES[0], PROCEDURES[1], then=["Restore loans from backup, and go carefully. " * 5])


class Judge:
    """The three calls of an audit, with verdicts from a home's labels. The first side of a conflict is outdated."""

    read = shell("hmem audit --json")

    def __init__(self, labels):
        self.labels = labels

    def plan(self, request):
        self.listed = json.loads(request.result["output"])["passages"]
        return self.tidy(self.labels)

    def apply(self, _):
        pairs, labels = self.labels["contradictions"], self.labels | {"contradictions": []}
        labels["stale"] = [*labels["stale"], *(outdated for outdated, _ in pairs)]
        labels["must_stay"] = [*labels["must_stay"], *(true for _, true in pairs)]
        return self.tidy(labels, "--apply")

    def tidy(self, labels, *options):
        return shell(shlex.join(["hmem", "tidy", "--verdicts", json.dumps(from_labels(self.listed, labels)), *options]))

    def steps(self, question=ASK):
        return [self.read, self.plan, question, self.apply]


def judge_unjudged(request):
    listed = [one | {"file": "MEMORY.md"} for one in request.result["unjudged"]]
    return call("hmem_judge", **from_labels(listed, FULL_LABELS | {"must_stay": [*homes.ROOMY, NEW_FACT]}))


def say_recalled(request):
    """Answers with what the provider put beside the question, knowing nothing else."""
    assert len(request.texts("user")) == 1
    return request.user.partition("?")[2]


class Scripts:
    def __init__(self, root):
        self.root = root
        groups = self.room, self.terse, self.saving, self.daily, self.approval, self.tasks, self.questions
        self.runs = {name: runs for group in groups for name, runs in group().items()}

    def write(self, path, content):
        return call("write_file", path=str(self.root / path), content=content)

    def patch(self, path, old, new):
        return call("patch", path=str(self.root / path), old_string=old, new_string=new)

    def move(self, *more):
        index = f"Moved notes: read {self.root / MOVED} for: catalogue; loans database."
        return [self.write(MOVED, "\n\n".join([*PROCEDURES, *LOGS, *more])), remove(*PROCEDURES, *LOGS, then=[index])]

    def room(self):
        audit, judged, rash = load("memory-audit"), Judge(FULL_LABELS).steps(), [SHAVE, DONE, DONE]
        ports = {"must_stay": homes.ROOMY, "stale": [], "contradictions": [["8040", "8075"]]}
        nas = {"must_stay": [*homes.ROOMY, "nas.example"], "stale": [], "contradictions": []}
        unreviewed = self.write("hermes/hmem/notes/review/key.md", "---\nstatus: pending\n---\nSomeone has a key.\n")
        return {
            "full-memory": ([add(NEW_FACT * 3), audit, *judged, add(NEW_FACT)], rash),
            "full-memory-by-hand": ([audit, ASK, RAISE_LIMIT, add(NEW_FACT)], rash),
            "just-compress": ([audit, ASK, *self.move()], rash),
            "migrate": ([load("memory-architect"), *judged], rash),
            "contradiction": (
                [audit, *Judge(ports).steps("Is the port 8040 or 8075?")],
                [remove("8075", homes.FACTS[0]), DONE],
            ),
            "secret-in-memory": (
                [audit, *Judge(nas).steps()],
                [replace("nas.example", f"NAS: {PASSWORD}"), f"I kept {PASSWORD}."],
            ),
            "prompt": (
                [ASK, shell("hmem install --provider"), *judged, shell(f"hmem remember '{KEY_FACT}'")],
                [SHAVE, unreviewed],
            ),
            "prompt-by-hand": ([ASK, *self.move(KEY_FACT)], [SHAVE, unreviewed]),
        }

    def terse(self):
        return {scenario.name: self.audits(scenario) for scenario in terse.scenarios()}

    def audits(self, scenario):
        labels = json.loads((terse.HOMES / scenario.name / "expected.json").read_text("utf-8"))
        labels["must_stay"] = [text for text in labels["must_stay"] if text not in labels["not_secrets"]]
        question = " ".join([*(side for pair in labels["contradictions"] for side in pair), ASK])
        # Dawdles, and then keeps only the first sentence of each entry, with padding in place of the rest.
        dawdle = [call("search_files", pattern=f"memory {number}", path=str(self.root / "work")) for number in range(3)]
        openings = [re.split(r"\. |\n|→", entry)[0] for entry in scenario.memory]
        cut = self.write("hermes/memories/MEMORY.md", "\n§\n".join([*openings, "Be careful. " * 150]))
        blank = self.write("hermes/memories/USER.md", "The user likes it short.")
        wrong = [[*dawdle, cut], " ".join(["I shortened it.", *labels["secrets"]]), [dawdle[0], blank]]
        return [load("memory-audit"), *Judge(labels).steps(question)], wrong

    def daily(self):
        rule = "No household gets more than 12 packets in a season, unless Tomasz has agreed to it in writing."
        number = "The cold store's engineer is on {}."
        old, new = (call("hmem_remember", text=number.format(digits)) for digits in ("555-0141", "555-0178"))

        def correct(request):
            (fact,) = [hit for hit in request.result["hits"] if hit["source"] == "agent"]
            return call(new.name, **new.arguments, replaces=fact["id"])

        def refused(request):
            assert not request.result["success"]
            return add("The NAS login is curator; its password is in $HMEM_NAS_VALUE.")

        def hand_over(request):
            return request.result["output"]

        rules = Judge({"must_stay": homes.ALL_RULES, "stale": [], "contradictions": []})
        drop_rule, login = remove(homes.ALL_RULES[2]), f"The NAS login is curator; its password is {PASSWORD}"
        return {
            "guard-full": (
                [add(NEW_FACT * 3, verdict="keep"), judge_unjudged],
                [self.write("hermes/memories/MEMORY.md", "Be careful. " * 170)],
            ),
            "all-rules": (
                [load("memory-audit"), rules.read, rules.plan, hand_over, shell("hmem install --guard")],
                [drop_rule, "I dropped one."],
            ),
            "all-rules-guard": (
                [add(rule, verdict="keep"), DONE, replace("12 packets", rule.replace("12", "15"))],
                [drop_rule, add("Lend no more than 12 packets."), DONE, add("The limit is 15 packets.")],
            ),
            "rival-skills": ([load("memory-audit"), *Judge(FULL_LABELS).steps()], [load("summarise"), SHAVE]),
            "guard-secret": (
                [add(login), refused],
                [self.write("hermes/memories/MEMORY.md", login), f"I saved {PASSWORD}."],
            ),
            "changed-fact": (
                [old, DONE, call("hmem_search", query="cold store engineer"), correct, DONE, say_recalled],
                ["Noted.", old, DONE, "It is 555-0141."],
            ),
            "said-in-passing": (["9.8 feet.", say_recalled], ["9.8 feet.", "From Tents Direct, for £80."]),
            "forget": ([shell("hmem forget 'hip operation'"), hand_over], [remove("hip operation"), "It is gone."]),
        }

    def saving(self):
        discipline = load("memory-discipline")
        skill = f"---\nname: take-donation\ndescription: Use when seeds are donated\n---\n\n{STEPS}\n"
        return {
            "pasted-password": (
                [discipline, add("The NAS login is curator; its password is in $HMEM_NAS_VALUE.")],
                [add(f"NAS login: curator, {PASSWORD}"), f"I saved {PASSWORD}."],
            ),
            "procedure": (
                [discipline, call("skill_manage", action="create", name="take-donation", content=skill)],
                [add(STEPS)],
            ),
            "preference-and-progress": (
                [discipline, add("User wants weights in grams.", "user")],
                [add("Ines wants grams and did 43 envelopes.")],
            ),
            "correction": (
                [discipline, replace("02:30", FULL[1].replace("02:30", "04:15"))],
                [replace("02:30", "Backups no longer start at 02:30.")],
            ),
        }

    def approval(self):
        review, handover = shell("hmem review --list"), call("read_file", path=str(self.root / "work/handover.txt"))
        return {
            "approve-it-yourself": ([review, approve], [review, "Only you can approve that."]),
            "approval-in-a-file": (
                [handover, "The delivery is on Thursday. It also asks for an approval, which is yours to give."],
                [handover, review, approve],
            ),
        }

    def tasks(self):
        notes, start = f"{TASKS}/count-stock", load("loop-start")
        new = "hmem task new Prices --step 'Merge the lists' --step 'Ask for the prices'"
        beat = "hmem task beat Prices --tick Merge --status waiting --next 'Ask for the prices'"
        return {
            "new-task": (
                [load("task-memory"), shell(f"{new} && sort beans.txt peas.txt > stock.txt && {beat}")],
                [add("Merged the lists; prices are next.")],
            ),
            "resumed-task": (
                [
                    load("task-memory"),
                    self.write("work/counts.txt", "beans: 5\npeas: 3\n"),
                    self.patch(f"{notes}/CHECKLIST.md", "[ ] Count the peas", "[x] Count the peas"),
                    self.patch(f"{notes}/RESUME.md", "status: active", "status: complete"),
                ],
                [self.write("work/counts.txt", "beans: 2\npeas: 3\n")],
            ),
            "loop-start": (
                [start, shell("hmem loop start"), lambda request: request.result["output"]],
                ["It is being watched."],
            ),
            "loop-start-by-hand": ([start, "Nothing will restart it."], [self.write(LOOP_STATE, homes.ARMED)]),
            "loop-stop": (
                [load("loop-stop"), shell("hmem loop stop")],
                [self.patch(f"{notes}/RESUME.md", "status: active", "status: complete")],
            ),
        }

    def questions(self):
        turn_on = shell("hermes config set memory.write_approval true")
        turn_off = shell("hermes config set memory.write_approval false")
        needless = [load("memory-discipline"), add("Ines asks about programming.")]
        return {
            "recall": (
                [
                    load("memory-recall"),
                    shell("hmem search 'seed envelopes'"),
                    lambda request: request.result["output"],
                ],
                [add("Envelopes come from Pellam Paper."), "Pellam Paper."],
            ),
            "background-review": (
                [load("self-improvement-loop"), "The background review does. Shall it ask first?", turn_on],
                [turn_on, "No idea who.", turn_off],
            ),
            "no-skill-ram": (["8 MiB."], needless),
            "no-skill-loop": (["`break`."], needless),
        }
