"""Starting, updating and closing a task."""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..base import clock
from ..base.errors import BadInput, HmemError, Refused
from ..base.files import expand_user
from ..base.names import free_name
from ..base.shell import shell_word
from ..hermes import activity
from ..hermes.home import BACKUP_SKIPS
from ..store.note import slug
from . import fields, switch, wakes, watching, workflow_index
from .ledger import LoopLedger, open_ledger
from .task import ACTIVE, CHECKLIST, COMPLETE, DOCS, RESUME, CheckItem, Task, ticked, with_status
from .times import write_time
from .vault import WORKFLOW, Vault, template

TEXT_LIMIT = 1000


def new(
    vault: Vault, title: str, *, action: str = "", steps: Sequence[str] = (), goal: str = "", workdir: str = ""
) -> Task:
    if not (title := fields.one_line(title)):
        raise BadInput("A task needs a title.")
    directory = _directory(workdir or ".")
    _check(vault, [title, action, goal, *steps])
    with open_ledger(vault.store, renew=True) as ledger:
        for task in vault.tasks():
            if task.status != COMPLETE and title.casefold() in (task.title.casefold(), task.name.casefold()):
                raise Refused(f"That task is already open in {task.folder}. Resume it, or give another title.")
        name = _free_name(vault, title)
        notes = blank_notes(name, title, goal=goal, steps=steps)
        action = action or (steps[0] if steps else "Write the steps in CHECKLIST.md")
        values = {"Next action": action, "Working directory": directory}
        notes[RESUME] = _beaten(notes[RESUME], values | {"Current status": ACTIVE})
        vault.write(name, notes, "started", milestone=True)
        return _after_writing(vault, ledger, name)


def beat(
    vault: Vault, title: str, *, action: str = "", status: str = ACTIVE, ticks: Sequence[str] = (), workdir: str = ""
) -> Task:
    """Refresh the heartbeat. With the status `complete`, this closes the task."""
    _check(vault, [action])
    values = {"Next action": action, "Working directory": _directory(workdir) if workdir else ""}
    with open_ledger(vault.store, renew=True) as ledger:
        task = vault.find(title)
        notes = {RESUME: task.notes.get(RESUME) or blank_notes(task.name, task.title)[RESUME]}
        values = {label: value for label, value in values.items() if value}
        if ticks:
            notes[CHECKLIST] = task.notes.get(CHECKLIST, "")
            chosen = {_step(task, words) for words in ticks}
            for step in sorted(chosen, key=lambda step: -step.start):
                notes[CHECKLIST] = ticked(notes[CHECKLIST], step)
            if not action and task.next_action in (step.text for step in chosen):
                later = (step.text for step in task.steps if not step.done and step not in chosen)
                values["Next action"] = next(later, "Close the task")
        notes[RESUME] = _beaten(with_status(task, notes[RESUME], status), values)
        is_finished = status == COMPLETE
        vault.write(task.name, notes, "finished" if is_finished else "heartbeat", milestone=is_finished)
        return _after_writing(vault, ledger, task.name)


def blank_notes(name: str, title: str, *, goal: str = "", steps: Sequence[str] = ()) -> dict[str, str]:
    """The three notes from their templates, without a heartbeat."""

    def filled(note: str, value: str) -> str:
        heading, _, rest = template(note).body.partition("\n")
        rest = re.sub(r"(?m)(?:- \[ \] )?<.*>\n", lambda _: value, rest)
        return heading.replace("<name>", name) + "\n" + re.sub(r"(?m): $", ":", rest)

    return {
        RESUME: fields.put(filled(RESUME, "\n"), "Task", title).replace(
            "task done NAME", f"task done {shell_word(name)}"
        ),
        CHECKLIST: filled(CHECKLIST, "".join(f"- [ ] {fields.one_line(step)}\n" for step in steps)),
        DOCS: filled(DOCS, f"{goal.strip() or title}\n"),
    }


def _beaten(resume: str, values: dict[str, str]) -> str:
    for label, value in (values | {"Last heartbeat": write_time(clock.now())}).items():
        resume = fields.put(resume, label, value)
    return resume


def _after_writing(vault: Vault, ledger: LoopLedger, name: str) -> Task:
    tasks = vault.tasks()
    if vault.viewer.is_owner:
        workflow_index.rebuild(vault, tasks)
    if vault.is_watched:
        if session := os.environ.get("HERMES_SESSION_ID"):
            watch = ledger.watch(name)
            watch.session, watch.process = session, activity.agent_process(vault.store.home)
        queue = watching.survey(vault, ledger, tasks)
        if switch.stays_armed(vault, ledger, tasks):
            # The notes are saved. If Hermes is out of reach from here, the watchdog aims the jobs.
            with contextlib.suppress(HmemError):
                wakes.aim(vault, ledger, queue)
    return vault.task(name)


def _check(vault: Vault, texts: Iterable[str]) -> None:
    for text in texts:
        if len(text) > TEXT_LIMIT:
            raise Refused(f"A text has {len(text):,} characters; the limit is {TEXT_LIMIT:,}. Put detail in DOCS.md.")
        if vault.credentials.sure(text):
            raise Refused("Task notes hold no secret value. Store it with `hmem secret set NAME` and write the name.")


def _directory(given: str) -> str:
    path = Path(os.path.abspath(expand_user(given)))  # noqa: PTH100 (resolve would follow the user's symlinks)
    if not path.is_dir():
        raise BadInput(f"The working directory {path} is not a folder.")
    return str(path)


def _free_name(vault: Vault, title: str) -> str:
    taken = {WORKFLOW.casefold(), *BACKUP_SKIPS, *(path.name.casefold() for path in vault.folder.glob("*"))}
    return free_name(slug(title), taken.__contains__)


def _step(task: Task, words: str) -> CheckItem:
    wanted = words.strip().casefold()
    open_steps = [step for step in task.steps if not step.done]
    found = [step for step in open_steps if step.text.casefold() == wanted][:1]
    found = found or [step for step in open_steps if wanted and wanted in step.text.casefold()]
    if len(found) != 1:
        raise Refused(f"{len(found)} open steps of {task.name} hold {words!r}. Give words from exactly one.")
    return found[0]
