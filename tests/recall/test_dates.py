"""A hit has the date of its fact, not that of the tidy or the import that filed it."""

import os

from hmem.recall import search
from hmem.store.scope import Viewer


def dated(store, query):
    return {hit.text: hit.date for hit in search.search(store, Viewer(), query)}


def test_each_fact_of_a_topic_note_is_a_hit_with_its_own_day(store, put):
    body = "Kiln one.\n\n## 2030-02-01\n\nKiln two.\n\nKiln three.\n\n## 2030-06-01\nKiln four."
    put("moved/Pottery.md", body, source="tidy", created="2031-01-01")
    days = {"Kiln one.": "", "Kiln two.": "2030-02-01", "Kiln three.": "2030-02-01", "Kiln four.": "2030-06-01"}
    assert dated(store, "kiln") == days


def test_a_day_holds_until_the_next_heading_of_its_level(store, put):
    put("log.md", "## 2030-02-01\n\n### Morning\n\nKiln lit.\n\n## Plans\n\nKiln repair.", created="2029-05-05")
    assert sorted(dated(store, "kiln").values()) == ["2029-05-05", "2030-02-01"]


def test_the_memory_folders_of_other_agents_keep_their_titles_and_dates(hmem, tmp_path):
    files = {
        "claude/MEMORY.md": "- [Glaze recipes](glaze.md) — tested\n",
        "claude/glaze.md": "Kiln glaze needs ash.\n",
        "claude/fb_1.md": "---\nname: Slow firing\ndescription: How\nmetadata:\n  modified: 2030-03-03\n---\nKiln.",
        "claw/memory/2030-04-04-repair.md": "# Repairing the door\n\nKiln door mended.\n",
        "claw/memory/2030-05-05.md": "Kiln cleaned.\n",
    }
    for name, text in files.items():
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
        os.utime(file, (1_700_049_600, 1_700_049_600))
    for folder in ("claude", "claw"):
        hmem("import", "notes", tmp_path / folder)
    assert {hit["title"]: hit["date"] for hit in hmem("search", "kiln", "--json").json["hits"]} == {
        "Glaze recipes": "2023-11-15",
        "Slow firing": "2030-03-03",
        "Repairing the door": "2030-04-04",
        "2030-05-05": "2030-05-05",
    }
