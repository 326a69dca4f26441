"""Search with the real embedding model, and its installation."""

import os
import socket
import subprocess
import sys
import tomllib

import pytest

from bench.recall_notes import score
from hmem.recall import embedding, search, transcripts, vectors
from hmem.setup import semantic
from hmem.store.scope import Viewer
from support.hermes import Hermes
from support.homes import DATA, REPO
from support.launcher import launched_environment

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["notes.json", "notes-second.json"])
def test_the_labelled_notes(minilm, name):
    figures = score(DATA / name, str(minilm))
    assert figures["top3"] >= 90
    assert figures["paraphrase_top3"] >= 70
    assert figures["prefetch_found"] >= 80
    assert figures["prefetch_silent"] >= 85


def test_vectors_follow_edits_and_keep_to_scope_without_the_network(with_model, put, ids, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    put("a.md", "The physician prescribed antibiotics.")
    put("b.md", "Compile with optimisations on.")
    put("theirs.md", "The doctor gave me medicine.", scope="user:slack:7")
    assert ids("doctor medicine")[:1] == ["a"]
    put("a.md", "Compile with warnings on.")
    put("c.md", "A nurse handed out pills.")
    assert ids("doctor medicine") == ["c"]


def test_a_title_that_ends_in_a_year_is_part_of_the_meaning(with_model, put, ids):
    put("a.md", "See the blue folder.", title="Physician and antibiotics (2026)")
    put("b.md", "Compile with optimisations on.")
    assert ids("doctor medicine") == ["a"]


def test_the_runtimes_telemetry_is_off_before_it_is_imported(with_model, put, monkeypatch):
    put("a.md", "The lamp is broken.")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    # It stops short of the import, so that a failure sends nothing either.
    watch = """
import os, sys
def stop(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(stop)
from hmem.cli.main import main
main(["search", "lamp"])
"""
    assert subprocess.check_output([sys.executable, "-c", watch], text=True) == "1\n"


def test_a_search_embeds_only_for_a_moment_and_still_finds_by_words(with_model, store, put, ids, monkeypatch):
    for number in range(3 * vectors.BATCH):
        put(f"{number:02}.md", f"Crate{number} is stored.")
    embedded, real = [], embedding.Model.embed
    embedding.load(store)
    monkeypatch.setattr(embedding.Model, "embed", lambda model, texts: embedded.extend(texts) or real(model, texts))
    monkeypatch.setattr(search, "EMBEDDING_SECONDS", -1)
    assert ids("crate0")[0] == "00"
    assert len(embedded) == vectors.BATCH + 1


@pytest.mark.parametrize(
    ("files", "cause"), [((), "is not installed"), (("tokenizer.json", "model.onnx"), "cannot be")]
)
def test_a_model_that_cannot_be_used_falls_back_and_says_so(hmem, home, store, put, caplog, files, cause):
    put("a.md", "The lamp is broken.")
    (home / "hmem" / "config.yaml").write_text("semantic_model: mine\n")
    for name in files:
        (home / "hmem" / "mine").mkdir(exist_ok=True)
        (home / "hmem" / "mine" / name).write_text("damaged")
    result = hmem("search", "lamp", "--json")
    assert [hit["id"] for hit in result.json["hits"]] == ["a"]
    assert cause in result.stderr
    assert cause in hmem("status").stdout


def test_install_takes_a_folder_and_keeps_the_other_settings(hmem, home, put, minilm):
    put("a.md", "The physician prescribed antibiotics.")
    (config := home / "hmem" / "config.yaml").write_text("# mine\ncapture_turns: false\n")
    assert hmem("search", "doctor", "--json").json["hits"] == []
    assert hmem("install", "--semantic", "--model", home).code == 2
    assert hmem("install", "--semantic", "--model", "../nowhere").code == 2
    assert "semantic_model" not in config.read_text()
    assert hmem("install", "--semantic", "--model", minilm, "--json").json["semantic"]["downloaded"] is False
    assert hmem("status", "--json").json["semantic_model"] == str(minilm.resolve())
    assert config.read_text().startswith("# mine\ncapture_turns: false\nsemantic_model: ")
    assert hmem("search", "doctor", "--json").json["hits"][0]["id"] == "a"


@pytest.mark.host
def test_install_brings_recall_by_meaning_to_a_hermes_that_manages_its_packages(
    hmem, home, model, tmp_path, monkeypatch
):
    hermes = Hermes(home, model, launched_environment(tmp_path))
    hmem("remember", fact := "The user avoids dairy, being lactose intolerant.")
    with monkeypatch.context() as patch:
        patch.setenv("UV_CACHE_DIR", str(REPO / ".cache" / "uv"))
        patch.setenv("PATH", os.pathsep.join([hermes.path[0], os.path.dirname(sys.executable), *hermes.path]))  # noqa: PTH120
        monkeypatch.delenv("HMEM_SEMANTIC_MODEL", raising=False)
        hmem("install", "--provider")
        assert fact not in str(hermes.chat("Should I drink more milk?", ["Hm."])[0].body)
        result = hmem("install", "--provider", "--semantic", "--json").json["semantic"]
        again = hmem("install", "--provider", "--semantic", "--json").json["semantic"]
    assert (result["model"], result["downloaded"], again["downloaded"]) == (embedding.DEFAULT_MODEL, True, False)
    assert not any(again["packages"].values())
    (fetched,) = embedding.downloads().rglob("tokenizer.json.metadata")
    assert fetched.read_text().startswith(embedding.REVISIONS[embedding.DEFAULT_MODEL])
    assert fact in str(hermes.chat("Should I drink more milk?", ["No."])[0].body)
    assert hermes.evaluate("import importlib.util; result = bool(importlib.util.find_spec('onnxruntime'))") is False


def test_a_preference_in_other_words_is_recalled(store, minilm, monkeypatch):
    said = ["I avoid anything with dairy in it.", "I prefer night trains.", "The gate squeaks."]
    turns = [transcripts.Turn(f"t{at}", f"s{at}", "2031-01-01", "user", text) for at, text in enumerate(said)]
    transcripts.append(store, "global", "talk", turns)
    assert search.prefetch(store, Viewer(), "Can you suggest a cheese for dessert?") == []
    monkeypatch.setenv("HMEM_SEMANTIC_MODEL", str(minilm))
    assert [hit.id for hit in search.prefetch(store, Viewer(), "Can you suggest a cheese for dessert?")] == ["t0"]
    assert search.prefetch(store, Viewer(), "Can you explain how a compiler works?") == []


def test_install_asks_for_the_packages_of_the_extra():
    project = tomllib.loads((REPO / "pyproject.toml").read_text("utf-8"))["project"]
    assert sorted(semantic.REQUIREMENTS.values()) == sorted(project["optional-dependencies"]["semantic"])


@pytest.mark.skipif("TEST_MULTILINGUAL_MODEL" not in os.environ, reason="set it to a multilingual model's folder")
def test_a_multilingual_model_finds_a_note_in_another_language(put, ids, monkeypatch):
    monkeypatch.setenv("HMEM_SEMANTIC_MODEL", os.environ["TEST_MULTILINGUAL_MODEL"])
    put("doctor.md", "The physician prescribed antibiotics for ten days.")
    put("car.md", "Der Wagen steht in der Tiefgarage.")
    put("invoices.md", "公司发票统一发到财务邮箱。")
    queries = ("医生开了什么药", "where is the automobile parked", "куда отправлять счета")
    assert [ids(query)[0] for query in queries] == ["doctor", "car", "invoices"]


def test_an_english_model_is_not_asked_about_chinese(with_model, store, put):
    put("a.md", "公司发票统一发到财务邮箱。")
    put("b.md", "The lamp is broken.")
    assert search.search(store, Viewer(), "熊猫能活多少年") == []
