// The pieces that every view is built from. Stored text only ever becomes a text node.
const { React, components } = window.__HERMES_PLUGIN_SDK__;
export const { createElement: h, Fragment, useContext, useId, useState } = React;

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function Button(props) {
  return h(components.Button, { type: "button", size: "sm", ...props, className: "hmem-button" });
}

export function Panel({ title, hint, aside, children }) {
  const id = useId();
  return h(
    components.Card,
    { className: "hmem-panel", role: "region", "aria-labelledby": id },
    h("header", null, h("div", null, h("h2", { id, dir: "auto" }, title), hint && h(Quiet, null, hint)), aside),
    children,
  );
}

export const Quiet = ({ children }) => h("p", { className: "hmem-quiet" }, children);
export const Text = ({ children }) => h("p", { className: "hmem-text", dir: "auto" }, children);
export const Tag = ({ tone, children }) => h("span", { className: "hmem-tag", "data-tone": tone }, children);
export const Empty = ({ children }) => h("p", { className: "hmem-empty" }, children);
export const Working = ({ children }) => h("p", { className: "hmem-working", role: "status" }, children);

// One of hmem's own messages, which put commands in backticks.
export function Message({ children }) {
  return children.split("`").map((part, at) => (at % 2 ? h("code", { key: at }, part) : part));
}

export function Problem({ children, retry }) {
  return h(
    "div",
    { className: "hmem-problem", role: "alert" },
    h("p", null, h(Message, null, children)),
    retry && h(Button, { outlined: true, onClick: retry }, "Try again"),
  );
}

export function Loaded({ answer, doing = "Loading…", children }) {
  if (answer.error) return h(Problem, { retry: answer.retry }, answer.error);
  if (answer.data === undefined) return h(Working, null, doing);
  return h("div", { "aria-busy": answer.isLoading }, children(answer.data));
}

// A row of buttons for a `useChange`, with its progress and its refusal.
export function Actions({ change, children }) {
  return h(
    Fragment,
    null,
    change.error && h(Problem, null, change.error),
    h(
      "fieldset",
      { className: "hmem-actions", disabled: change.isBusy },
      children,
      change.isBusy && h(Working, null, "Working…"),
    ),
  );
}

export function Meter({ label, value, most, level }) {
  const range = { "aria-valuemin": 0, "aria-valuemax": most, "aria-valuenow": Math.min(value, most) };
  return h(
    "div",
    { className: "hmem-meter", role: "meter", "aria-label": label, "data-level": level, ...range },
    h("div", { style: { width: `${Math.min(100, (100 * value) / most)}%` } }),
  );
}

// The browser's own dialog holds the focus, closes on Escape and gives the focus back.
export function Dialog({ title, onClose, children }) {
  const id = useId();
  const ref = React.useRef(null);
  React.useLayoutEffect(() => {
    const dialog = ref.current;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  return h(
    "dialog",
    { ref, className: "hmem-dialog", "aria-labelledby": id, onCancel: onClose },
    h("header", null, h("h2", { id }, title), h(Button, { ghost: true, onClick: onClose }, "Close")),
    children,
  );
}
