// What waits for approval, and the findings of the audit, each with its action.
import { Fact } from "./fact.js";
import { Actions, Button, Dialog, Empty, h, Loaded, Message, number, Panel, Quiet, Tag, Text } from "./parts.js";
import { Session, useAnswer, useChange } from "./server.js";

const { useContext } = window.__HERMES_PLUGIN_SDK__.React;
const PLACES_SHOWN = 8;

export function Decisions({ waiting, findings }) {
  return h(
    "div",
    { className: "hmem-columns" },
    h(
      Panel,
      { title: "Findings", hint: "What the audit noticed. Each action can be undone." },
      h(Loaded, { answer: findings, doing: "Auditing memory…" }, ({ rows, total, seen }) =>
        h(
          Items,
          { total, empty: "The audit found nothing wrong." },
          rows.map((finding) => h(Finding, { key: JSON.stringify(finding), finding, seen })),
        ),
      ),
    ),
    h(
      Panel,
      { title: "Waiting for approval", hint: "None of this is in effect until you approve it." },
      h(Loaded, { answer: waiting }, ({ rows, total }) =>
        h(
          Items,
          { total, empty: "Nothing waits for approval." },
          rows.map((candidate) => h(Candidate, { key: candidate.id, candidate })),
        ),
      ),
    ),
  );
}

function Items({ total, empty, children }) {
  if (!total) return h(Empty, null, empty);
  const left = total - children.length;
  const more = left > 0 && h("li", { className: "hmem-item" }, `${number(left)} more follow as these are settled.`);
  return h("ul", { className: "hmem-list" }, children, more);
}

function Finding({ finding, seen }) {
  const { open } = useContext(Session);
  const change = useChange();
  const { where, actions } = finding;
  function act({ verdicts, undo }) {
    if (undo) change.run("undo", { id: undo });
    else if (verdicts) change.run("settle", { verdicts, seen });
    else open(h(Tidy));
  }
  const place = ({ file, line, text }, at) =>
    h("blockquote", { key: at }, text && h(Text, null, text), h(Quiet, null, `${file}, line ${line}`));
  const button = (action) => h(Button, { key: action.label, outlined: true, onClick: () => act(action) }, action.label);
  return h(
    "li",
    { className: "hmem-item" },
    h("p", null, h(Tag, { tone: finding.severity }, finding.kind), " ", h(Message, null, finding.message)),
    where.slice(0, PLACES_SHOWN).map(place),
    where.length > PLACES_SHOWN && h(Quiet, null, `And ${number(where.length - PLACES_SHOWN)} more.`),
    actions.length ? h(Actions, { change }, actions.map(button)) : h(Remedy, { finding }),
  );
}

// What only the user's own words can mend. An entry can be opened for that.
function Remedy({ finding: { remedy, where } }) {
  const { open } = useContext(Session);
  const entry = where.find(({ file, text }) => text && /^memories\/(MEMORY|USER)\.md$/.test(file));
  const onClick = () => open(h(Fact, { path: entry.file.replace("memories/", "hermes:"), text: entry.text }));
  return [
    h(Quiet, { key: "remedy" }, h(Message, null, remedy)),
    entry && h("div", { key: "open" }, h(Button, { outlined: true, onClick }, "Open the entry")),
  ];
}

function Tidy() {
  const { open } = useContext(Session);
  const answer = useAnswer("tidy");
  const change = useChange();
  return h(
    Dialog,
    { title: "Tidy", onClose: () => open(null) },
    h(Loaded, { answer, doing: "Planning…" }, ({ lines, steps, seen }) =>
      h(
        "div",
        { className: "hmem-stack" },
        h("blockquote", { tabIndex: 0 }, h(Text, null, lines.join("\n").trim())),
        steps
          ? h(Actions, { change }, h(Button, { onClick: () => change.run("settle", { seen }) }, "Apply"))
          : h("p", null, "Nothing can move yet. Open an entry and choose “Let it move”, then tidy again."),
      ),
    ),
  );
}

// A write that Hermes has staged has no digest, and its lines say how to decide it there.
function Candidate({ candidate: { id, digest, lines } }) {
  const change = useChange();
  const line = ([role, text], at) => h("p", { key: at, className: "hmem-line", "data-role": role }, text.trim());
  return h(
    "li",
    { className: "hmem-item" },
    h("div", null, lines.map(line)),
    digest &&
      h(
        Actions,
        { change },
        h(Button, { onClick: () => change.run("approve", { id, digest }) }, "Approve"),
        h(Button, { outlined: true, onClick: () => change.run("reject", { id }) }, "Reject"),
      ),
  );
}
