// What is in every prompt, the notes by topic, and search.
import { Fact } from "./fact.js";
import { Forget } from "./forget.js";
import { Button, counted, Empty, h, Loaded, Meter, number, Panel, Quiet, Tag, useContext, useState } from "./parts.js";
import { Session, useAnswer } from "./server.js";

const { Input } = window.__HERMES_PLUGIN_SDK__.components;
const ENTRIES_AT_FIRST = 6;
const PAGE = 40;
const VERDICTS = { keep: "kept", move: "may move", archive: "to be archived" };
const KINDS = { memory: "in the prompt", document: "document", transcript: "conversation", summary: "summary" };
const CURRENT = ["unreviewed", "approved"];

export function Known({ prompt, topics }) {
  const [query, setQuery] = useState("");
  const columns = h("div", { className: "hmem-columns" }, h(Prompt, { prompt }), h(Notes, { topics }));
  return h(
    "div",
    { className: "hmem-stack" },
    h(SearchBox, { onSearch: setQuery }),
    query ? h(Results, { key: query, query }) : columns,
  );
}

function SearchBox({ onSearch }) {
  const [typed, setTyped] = useState("");
  function onChange({ target }) {
    setTyped(target.value);
    if (!target.value) onSearch("");
  }
  function onSubmit(event) {
    event.preventDefault();
    onSearch(typed.trim());
  }
  const label = "Search all that it knows";
  return h(
    "form",
    { className: "hmem-search", role: "search", onSubmit },
    h(Input, { type: "search", "aria-label": label, placeholder: label, value: typed, onChange }),
    h(Button, { type: "submit" }, "Search"),
  );
}

function Results({ query }) {
  const { open } = useContext(Session);
  const answer = useAnswer("search", { query });
  const tags = (hit) => [KINDS[hit.kind], !CURRENT.includes(hit.status) && hit.status];
  const aside = h(Button, { ghost: true, onClick: () => open(h(Forget, { words: query })) }, "Forget these words…");
  return h(
    Panel,
    { title: "Found", hint: "The best matches come first. Clear the search to go back.", aside },
    h(Loaded, { answer, doing: "Searching…" }, (hits) =>
      hits.length ? h(Rows, { rows: hits, tags }) : h(Empty, null, "Nothing found. Try other words."),
    ),
  );
}

function Prompt({ prompt }) {
  return h(
    Panel,
    { title: "In every prompt", hint: "The agent reads this at the start of each conversation." },
    h(Loaded, { answer: prompt }, ({ parts }) =>
      parts.length
        ? parts.map((part) => h(PromptPart, { key: part.name, part }))
        : h(Empty, null, "Memory is switched off in Hermes's settings."),
    ),
  );
}

function PromptPart({ part: { heading, name, usage, entries } }) {
  const [isWhole, setWhole] = useState(false);
  const size = `${name} · ${number(usage.chars)} of ${number(usage.limit)} characters`;
  const rows = isWhole ? entries : entries.slice(0, ENTRIES_AT_FIRST);
  const toggle = { ghost: true, "aria-expanded": isWhole, onClick: () => setWhole(!isWhole) };
  return h(
    "section",
    { className: "hmem-part", "aria-label": name },
    h(
      "div",
      { className: "hmem-gauge" },
      h("h3", null, heading),
      h("strong", null, `${Math.floor((100 * usage.chars) / usage.limit)}% full`),
      h(Meter, { label: name, value: usage.chars, most: usage.limit, level: usage.level }),
      h(Quiet, null, size),
    ),
    entries.length
      ? h(Rows, { rows, tags: (entry) => [VERDICTS[entry.verdict]], isDated: false })
      : h(Empty, null, "Nothing yet. It fills as you talk with the agent."),
    entries.length > ENTRIES_AT_FIRST && h(Button, toggle, isWhole ? "Show fewer" : `Show all ${entries.length}`),
  );
}

function Notes({ topics }) {
  const [count, setCount] = useState(PAGE);
  const empty = "No notes yet. Tell the agent to remember something, and it appears here under its topic.";
  return h(
    Panel,
    { title: "Notes by topic", hint: "The agent finds these when their subject comes up." },
    h(Loaded, { answer: topics, doing: "Reading the notes. The first time takes longest…" }, (every) => [
      every.length === 0 && h(Empty, { key: "empty" }, empty),
      h(
        "ul",
        { key: "topics", className: "hmem-list" },
        every.slice(0, count).map((topic) => h(Topic, { key: topic.name, topic })),
      ),
      every.length > count && h(More, { key: "more", left: every.length - count, noun: "topic", count, setCount }),
    ]),
  );
}

function Topic({ topic }) {
  const [isOpen, setOpen] = useState(false);
  return h(
    "li",
    null,
    h(
      "button",
      { type: "button", className: "hmem-topic", "aria-expanded": isOpen, onClick: () => setOpen(!isOpen) },
      h("span", { dir: "auto" }, topic.name),
      h(Tag, null, number(topic.count)),
    ),
    isOpen && h("div", { className: "hmem-filed" }, h(Filed, { name: topic.name })),
  );
}

function Filed({ name }) {
  const [count, setCount] = useState(PAGE);
  const answer = useAnswer("topic", { name, count });
  return h(Loaded, { answer }, ({ rows, total }) => [
    h(Rows, { key: "rows", rows, tags: (row) => [KINDS[row.kind]] }),
    total > rows.length && h(More, { key: "more", left: total - rows.length, noun: "note", count, setCount }),
  ]);
}

function More({ left, noun, count, setCount }) {
  return h(Button, { ghost: true, onClick: () => setCount(2 * count) }, counted(left, `more ${noun}`));
}

function Rows({ rows, tags, isDated = true }) {
  const { open } = useContext(Session);
  const line = (row, at) =>
    h(
      "li",
      { key: at },
      h(
        "button",
        { type: "button", className: "hmem-row", onClick: () => open(h(Fact, { path: row.path, text: row.text })) },
        h("span", { className: "hmem-text", dir: "auto" }, row.text),
        h(
          "span",
          { className: "hmem-marks" },
          tags(row)
            .filter(Boolean)
            .map((tag) => h(Tag, { key: tag }, tag)),
          isDated && row.date && h("time", { className: "hmem-quiet" }, row.date),
        ),
      ),
    );
  return h("ul", { className: "hmem-list" }, rows.map(line));
}
