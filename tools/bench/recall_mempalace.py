"""mempalace's side of bench.recall, run by mempalace's own Python: a job on standard input, answers on the output."""

import importlib
import json
import sys
import tempfile
import time


def main() -> None:
    palace, searcher = (importlib.import_module(f"mempalace.{name}") for name in ("palace", "searcher"))
    job = json.load(sys.stdin)
    answers = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        drawers = palace.get_collection(folder)
        for start in range(0, len(job["turns"]), 32):
            numbers = range(start, min(start + 32, len(job["turns"])))
            drawers.upsert(
                documents=[job["turns"][number] for number in numbers],
                ids=[f"turn{number}" for number in numbers],
                metadatas=[{"wing": "talk", "room": "talk", "source_file": f"{n}", "chunk_index": 0} for n in numbers],
            )
        for question in job["questions"]:
            start_time = time.process_time()
            results = searcher.search_memories(question, folder, n_results=10)["results"]
            taken = time.process_time() - start_time
            answers.append([[int(result["source_file"]) for result in results], taken])
    print(json.dumps({"answers": answers}))


if __name__ == "__main__":
    main()
