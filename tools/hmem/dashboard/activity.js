// Recent changes, each with its undo; and the open tasks, with the state of the loop.
import { Actions, Button, Empty, h, Loaded, Message, Meter, Panel, Quiet, Tag, Text, useState } from "./parts.js";
import { useAnswer, useChange } from "./server.js";

const PAGE = 20;
const ENTRIES_SHOWN = 5;
const FILES_SHOWN = 1;
const TONES = { stalled: "error", waiting: "warning" };

export function Changes() {
  const [count, setCount] = useState(PAGE);
  const answer = useAnswer(`changes?count=${count}`);
  return h(
    Panel,
    { title: "Recent changes", hint: "An undo keeps whatever has been written since." },
    h(Loaded, { answer }, ({ rows, more }) => [
      rows.length === 0 && h(Empty, { key: "empty" }, "No change has been recorded yet."),
      h(
        "ul",
        { key: "rows", className: "hmem-list" },
        rows.map((record) => h(Change, { key: record.id, record })),
      ),
      more && h(Button, { key: "more", ghost: true, onClick: () => setCount(count + PAGE) }, "Earlier changes"),
    ]),
  );
}

function Change({ record }) {
  const change = useChange();
  const when = record.time.slice(0, 16).replace("T", " ");
  const entries = (texts, role, sign) =>
    abridged(texts, ENTRIES_SHOWN).map((text, at) =>
      h("p", { key: role + at, className: "hmem-line", "data-role": role }, `${sign} ${text}`),
    );
  const files = record.dropped.length || record.added.length ? [] : abridged(record.files, FILES_SHOWN);
  const about = [`Change ${record.id}`, when, record.by && `by ${record.by}`, ...files];
  const undo = { outlined: true, onClick: () => change.run("undo", { id: record.id }) };
  return h(
    "li",
    { className: "hmem-item hmem-change", "aria-label": `Change ${record.id}` },
    h(
      "div",
      null,
      h(Text, null, record.summary),
      entries(record.dropped, "removed", "−"),
      entries(record.added, "added", "+"),
      h(Quiet, null, about.filter(Boolean).join(" · ")),
    ),
    record.is_undone ? h(Tag, null, "undone") : record.can_undo && h(Actions, { change }, h(Button, undo, "Undo")),
  );
}

function abridged(texts, most) {
  return texts.length > most ? [...texts.slice(0, most), `and ${texts.length - most} more`] : texts;
}

export function Tasks() {
  const answer = useAnswer("tasks");
  return h(Loaded, { answer }, (loop) =>
    h(
      "div",
      { className: "hmem-columns" },
      h(
        Panel,
        { title: "Open tasks", hint: "Long work that the agent keeps notes on." },
        loop.tasks.length === 0 && h(Empty, null, "No task is open."),
        h(
          "ul",
          { className: "hmem-list" },
          loop.tasks.map((task) => h(Task, { key: task.name, task })),
        ),
      ),
      h(Panel, { title: "Keep-alive loop", hint: "It wakes the agent when a task stalls." }, h(Loop, { loop })),
    ),
  );
}

function Task({ task }) {
  const minutes = task.quiet_minutes;
  const quiet = minutes !== null && `quiet for ${minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`}`;
  const about = [`${task.steps_done} of ${task.steps} steps`, quiet, task.held];
  return h(
    "li",
    { className: "hmem-item" },
    h("p", null, h("strong", null, task.title), " ", h(Tag, { tone: TONES[task.status] }, task.status)),
    task.steps > 0 && h(Meter, { label: `Steps of ${task.title}`, value: task.steps_done, most: task.steps }),
    task.next_action && h(Text, null, `Next: ${task.next_action}`),
    h(Quiet, null, about.filter(Boolean).join(" · ")),
  );
}

function Loop({ loop }) {
  const isInstalled = loop.jobs.length > 0;
  const state = loop.armed ? `Armed, for at most ${loop.hours_left} more hours` : "Disarmed";
  const idle = isInstalled && !loop.ticking && "Hermes's scheduler is not running. `hermes gateway run` starts it.";
  const warnings = [idle, ...loop.warnings].filter(Boolean);
  return h(
    "div",
    { className: "hmem-item" },
    h("strong", null, state),
    isInstalled && h("p", null, `Wakes in the last 24 hours: ${loop.wakes_used} of ${loop.wakes_allowed}`),
    warnings.map((warning) => h(Quiet, { key: warning }, h(Message, null, warning))),
  );
}
