"""Finding notes, and keeping silent: python -m bench.recall_notes tests/data/notes.json [--model NAME]."""

import argparse
import json
import statistics
from pathlib import Path

from hmem.recall import embedding, search
from hmem.store.scope import Viewer

from .recall_data import fill, scratch_store


def score(path: Path, model: str = embedding.OFF) -> dict[str, float]:
    """Percentages: of answers in the first three hits, of answers prefetched, and of silence where there is none."""
    data = json.loads(path.read_text("utf-8"))
    outcomes: dict[str, list[bool]] = {"top3": [], "paraphrase_top3": [], "prefetch_found": [], "prefetch_silent": []}
    with scratch_store(model) as store:
        (source := store.home.path / "source").mkdir()
        for note in data["notes"]:
            title = json.dumps(note["title"], ensure_ascii=False)
            (source / f"{note['id']}.md").write_text(f"---\ntitle: {title}\n---\n{note['text']}\n", "utf-8")
        fill(store, "notes", source)
        for query in data["queries"]:
            wanted = {f"{name}.md" for name in query["relevant"]}
            found, injected = (
                {hit.path for hit in find(store, Viewer(), query["query"], 3)}
                for find in (search.search, search.prefetch)
            )
            if not wanted:
                outcomes["prefetch_silent"].append(not injected)
            elif query.get("paraphrase"):
                outcomes["paraphrase_top3"].append(bool(wanted & found))
            else:
                outcomes["top3"].append(bool(wanted & found))
                outcomes["prefetch_found"].append(bool(wanted & injected))
    return {name: round(100 * statistics.mean(values), 1) for name, values in outcomes.items() if values}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default=embedding.OFF)
    arguments = parser.parse_args()
    for path in arguments.files:
        print(path.name, json.dumps(score(path, arguments.model)))


if __name__ == "__main__":
    main()
