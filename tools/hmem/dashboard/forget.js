// Forgetting: a listing of what would go, from which the user chooses before anything is erased.
import { Actions, Button, counted, Dialog, Empty, h, Loaded, Message, Quiet, useContext, useState } from "./parts.js";
import { Session, useAnswer, useChange } from "./server.js";

const { Input } = window.__HERMES_PLUGIN_SDK__.components;

export function Forget({ words }) {
  const { open } = useContext(Session);
  const [typed, setTyped] = useState(words);
  const [asked, setAsked] = useState({ text: words, times: 0 });
  function onSubmit(event) {
    event.preventDefault();
    setAsked({ text: typed.trim(), times: asked.times + 1 });
  }
  const field = { value: typed, onChange: (event) => setTyped(event.target.value), "aria-label": "Words to forget" };
  return h(
    Dialog,
    { title: "Forget", onClose: () => open(null) },
    h(
      "div",
      { className: "hmem-stack" },
      h(
        "form",
        { className: "hmem-search", onSubmit },
        h(Input, { ...field, placeholder: "A name, or the words to forget" }),
        h(Button, { type: "submit", outlined: true }, "List"),
      ),
      asked.text && h(Listing, { key: asked.times, text: asked.text }),
    ),
  );
}

function Listing({ text }) {
  const answer = useAnswer("mentions", { text });
  return h(Loaded, { answer, doing: "Looking through memory, notes, conversations and history…" }, (plan) =>
    h(Choices, { key: plan.listing, text, plan }),
  );
}

function Choices({ text, plan }) {
  const change = useChange();
  const [take, setTake] = useState(plan.choices.filter((choice) => choice.is_suggested).map((choice) => choice.number));
  const toggle = (number) => setTake(take.includes(number) ? take.filter((one) => one !== number) : [...take, number]);
  const erase = () => change.run("forget", { text, listing: plan.listing, take });
  const row = (choice) => h(Choice, { key: choice.number, choice, checked: take.includes(choice.number), toggle });
  if (!plan.choices.length) return h(Empty, null, "Nothing mentions these words.");
  return h(
    "div",
    { className: "hmem-stack" },
    h("ul", { className: "hmem-list" }, plan.choices.map(row)),
    plan.warnings.map((warning) => h(Quiet, { key: warning }, h(Message, null, warning))),
    h("strong", null, "What is ticked is erased for good, from history too. There is no undo."),
    h(
      Actions,
      { change },
      h(Button, { destructive: true, disabled: !take.length, onClick: erase }, `Erase ${counted(take.length, "item")}`),
    ),
  );
}

function Choice({ choice, checked, toggle }) {
  return h(
    "li",
    null,
    h(
      "label",
      { className: "hmem-choice" },
      h("input", { type: "checkbox", checked, onChange: () => toggle(choice.number) }),
      h(
        "span",
        null,
        choice.label && h("strong", null, choice.label),
        h("span", { className: "hmem-text", dir: "auto" }, choice.text),
        h("span", { className: "hmem-quiet" }, `In ${choice.places.join(", ")}`),
        choice.remains && h("span", { className: "hmem-quiet" }, `Leaves: ${choice.remains}`),
      ),
    ),
  );
}
