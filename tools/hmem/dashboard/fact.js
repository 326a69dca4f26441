// One fact or document: where it came from, what it said before, and what can be done to it.
import { Forget } from "./forget.js";
import { Actions, Button, Dialog, Fragment, h, Loaded, Quiet, Text, useContext, useState } from "./parts.js";
import { Session, useAnswer, useChange } from "./server.js";

const { Input } = window.__HERMES_PLUGIN_SDK__.components;
const TITLES = { document: "Document", transcript: "Conversation", summary: "Summary" };
const VERDICTS = { keep: "It is kept there.", move: "It may move to a note.", archive: "It is to be archived." };

export function Fact({ path, text }) {
  const { open } = useContext(Session);
  const answer = useAnswer("sheet", { path, text });
  return h(
    Dialog,
    { title: answer.data ? (TITLES[answer.data.kind] ?? "Fact") : "Memory", onClose: () => open(null) },
    h(Loaded, { answer }, (sheet) => h(Sheet, { sheet })),
  );
}

function Sheet({ sheet }) {
  const { open } = useContext(Session);
  const [step, setStep] = useState("");
  const change = useChange();
  const fact = { path: sheet.path, text: sheet.text };
  const back = () => setStep("");
  if (step === "edit") return h(Edit, { fact, back });
  if (step === "move") return h(Move, { fact, suggested: sheet.topic, back });
  const isInPrompt = sheet.kind === "memory";
  const mayBeKept = isInPrompt ? sheet.verdict !== "keep" : sheet.kind === "moved" && sheet.is_editable;
  // The store has a value where the page has its mask, so only the words around a mask can be looked for.
  const [longest] = sheet.text.split("[secret]").sort((one, other) => other.length - one.length);
  const forget = () => open(h(Forget, { words: sheet.kind in TITLES ? "" : longest.trim() }));
  return h(
    "div",
    { className: "hmem-stack" },
    h("blockquote", { tabIndex: 0 }, h(Text, null, sheet.text)),
    sheet.is_cut && h(Quiet, null, "This is only its start. The file has the rest."),
    h(Origin, { sheet }),
    sheet.earlier.length > 0 && h(Earlier, { wordings: sheet.earlier }),
    h(
      Actions,
      { change },
      sheet.is_editable && h(Button, { onClick: () => setStep("edit") }, "Edit"),
      mayBeKept && h(Button, { outlined: true, onClick: () => change.run("keep", fact) }, "Keep in the prompt"),
      isInPrompt &&
        sheet.verdict !== "move" &&
        h(Button, { outlined: true, onClick: () => setStep("move") }, "Let it move"),
      h(Button, { outlined: true, destructive: true, onClick: forget }, "Forget…"),
    ),
  );
}

function Origin({ sheet }) {
  const file = sheet.path.replace("hermes:", "");
  const inPrompt = `${file}, in every prompt. ${VERDICTS[sheet.verdict] ?? ""}`;
  const facts = {
    Title: sheet.kind in TITLES && sheet.title,
    "Stands in": sheet.kind === "memory" ? inPrompt : file,
    Status: sheet.status !== "unreviewed" && sheet.status,
    Workspace: sheet.workspace,
    "Known since": sheet.first_day,
    "Holds until": sheet.until,
    "Said by": sheet.speaker,
    Conversation: sheet.conversation,
    "Came from": sheet.source || (!sheet.conversation && "Not recorded"),
    Topic: (sheet.kind !== "memory" || sheet.verdict === "move") && sheet.topic,
    "Recalled by": sheet.cues.join(", "),
  };
  const pair = ([name, value]) => h(Fragment, { key: name }, h("dt", null, name), h("dd", { dir: "auto" }, value));
  const known = Object.entries(facts).filter(([, value]) => value);
  return h("dl", null, known.map(pair));
}

function Earlier({ wordings }) {
  const pair = ({ text, ended }, at) =>
    h(Fragment, { key: at }, h("dt", null, `Until ${ended}`), h("dd", null, h(Text, null, text)));
  return h("section", null, h("h3", null, "What it said before"), h("dl", null, wordings.map(pair)));
}

function Edit({ fact, back }) {
  const [wording, setWording] = useState(fact.text);
  const field = { value: wording, onChange: (event) => setWording(event.target.value) };
  return h(
    Form,
    { route: "edit", body: { ...fact, wording }, verb: "Save", back },
    h("label", null, "New wording", h("textarea", { ...field, rows: 5, dir: "auto", autoFocus: true })),
    h(Quiet, null, "The old wording ends. Search still finds it, and you can undo this."),
  );
}

function Move({ fact, suggested, back }) {
  const [topic, setTopic] = useState(suggested);
  const field = { value: topic, onChange: (event) => setTopic(event.target.value) };
  return h(
    Form,
    { route: "move", body: { ...fact, topic }, verb: "Let it move", back },
    h("blockquote", null, h(Text, null, fact.text)),
    h("label", null, "Topic", h(Input, { ...field, required: true, autoFocus: true })),
    h(Quiet, null, "It stays in the prompt until its room is needed. Then it moves to this topic's note."),
  );
}

function Form({ route, body, verb, back, children }) {
  const change = useChange();
  function onSubmit(event) {
    event.preventDefault();
    change.run(route, body);
  }
  return h(
    "form",
    { className: "hmem-stack", onSubmit },
    children,
    h(Actions, { change }, h(Button, { type: "submit" }, verb), h(Button, { ghost: true, onClick: back }, "Cancel")),
  );
}
