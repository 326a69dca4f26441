// The tab: its four views, the open dialog, and the notice of the last change.
import { Changes, Tasks } from "./activity.js";
import { Decisions } from "./decisions.js";
import { Known } from "./known.js";
import { Actions, Button, h, Message, Quiet, Tag, useState } from "./parts.js";
import { connect, Session, useAnswer, useChange } from "./server.js";

const { React, components } = window.__HERMES_PLUGIN_SDK__;
const VIEWS = { known: "What it knows", decisions: "To decide", changes: "Changes", tasks: "Tasks" };
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export default function Page() {
  const [ask] = useState(connect);
  const [version, setVersion] = useState(0);
  const [dialog, open] = useState(null);
  const [notice, setNotice] = useState(null);
  const refresh = () => setVersion((count) => count + 1);
  function announce(done) {
    open(null);
    setNotice(done);
    refresh();
  }
  return h(
    Session.Provider,
    { value: { ask, version, announce, open } },
    h(
      "div",
      { className: "hmem" },
      h(Views, { refresh }),
      dialog,
      notice && h(Notice, { key: JSON.stringify(notice), done: notice, dismiss: () => setNotice(null) }),
    ),
  );
}

function Views({ refresh }) {
  const [view, setView] = useState("known");
  const prompt = useAnswer("prompt");
  const topics = useAnswer("topics");
  const waiting = useAnswer("waiting");
  const findings = useAnswer("findings");
  const undecided = (waiting.data?.total ?? 0) + (findings.data?.total ?? 0);
  const content = {
    known: h(Known, { prompt, topics }),
    decisions: h(Decisions, { waiting, findings }),
    changes: h(Changes),
    tasks: h(Tasks),
  };
  return [
    h(
      "div",
      { key: "bar", className: "hmem-bar" },
      h(Tabs, { view, setView, undecided }),
      h(
        "div",
        { className: "hmem-actions" },
        prompt.data && h(Quiet, null, `Profile: ${prompt.data.profile}`),
        h(Button, { ghost: true, onClick: refresh }, "Refresh"),
      ),
    ),
    h("div", { key: view, role: "tabpanel", "aria-label": VIEWS[view] }, content[view]),
  ];
}

function Tabs({ view, setView, undecided }) {
  const names = Object.keys(VIEWS);
  function onKeyDown(event) {
    if (!(event.key in STEPS)) return;
    const next = (names.indexOf(view) + STEPS[event.key] + names.length) % names.length;
    setView(names[next]);
    event.currentTarget.children[next].focus();
  }
  const tab = (name) => {
    const active = name === view;
    const state = { active, role: "tab", "aria-selected": active, tabIndex: active ? 0 : -1 };
    return h(
      components.TabsTrigger,
      { key: name, ...state, onClick: () => setView(name) },
      VIEWS[name],
      name === "decisions" && undecided > 0 && h(Tag, { tone: "warning" }, undecided),
    );
  };
  return h(components.TabsList, { role: "tablist", "aria-label": "Memory", onKeyDown }, names.map(tab));
}

// It takes the focus, since the button that was pressed has often gone with the change.
function Notice({ done, dismiss }) {
  const change = useChange();
  const ref = React.useRef(null);
  React.useEffect(() => ref.current.focus({ preventScroll: true }), [done]);
  return h(
    "div",
    { ref, className: "hmem-notice", role: "status", "aria-label": "Last change", tabIndex: -1 },
    h(
      "div",
      null,
      h("p", null, done.message),
      done.remarks.map((remark, at) => h(Quiet, { key: at }, h(Message, null, remark))),
    ),
    h(
      Actions,
      { change },
      done.change && h(Button, { outlined: true, onClick: () => change.run("undo", { id: done.change }) }, "Undo"),
      h(Button, { ghost: true, onClick: dismiss }, "Dismiss"),
    ),
  );
}
