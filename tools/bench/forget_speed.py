"""What a forget and the search after it cost, against building the index: python -m bench.forget_speed.

The conversations are generated, and one of them has the word. All are CPU times.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

from bench.store_scale import milliseconds, sentences
from hmem import api
from hmem.forgetting import forget
from hmem.hermes.home import Home
from hmem.recall import embedding, transcripts
from hmem.store.folder import Store
from hmem.store.scope import OWNER, Viewer

CONVERSATIONS, TURNS = 2000, 10


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.update(HOME=scratch, HERMES_HOME=scratch, HMEM_SEMANTIC_MODEL=embedding.OFF)
        Path(scratch, "memories").mkdir()
        chance, store = random.Random(1), Store.open(Home(Path(scratch)))
        for number in range(CONVERSATIONS):
            texts = [sentences(chance, 3) for _ in range(TURNS)] + ["The biopsy is on Monday."] * (number == 0)
            turns = [
                transcripts.Turn(f"t{at}", f"s{number}", "2026-03-02T09:00:00", ("user", "assistant")[at % 2], text)
                for at, text in enumerate(texts)
            ]
            transcripts.append_masked(store, OWNER, "conversations", turns)
        building = milliseconds(lambda: api.search("biopsy"))
        figures = {
            "The first search, which builds the index": building,
            "Forget": milliseconds(lambda: forget.forget(store, Viewer(), "biopsy", by="benchmark")),
            "The next search": milliseconds(lambda: api.search("biopsy")),
        }
    for name, value in figures.items():
        print(f"{name}: {value:,.0f} ms, {value / building:.1%}")


if __name__ == "__main__":
    main()
