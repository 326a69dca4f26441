import os

import pytest

from hmem.hermes.home import find_home
from hmem.recall import embedding, search
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import REPO


@pytest.fixture
def store(home):
    return Store.open(find_home(str(home)))


@pytest.fixture
def put(store):
    """Write a note as a person's editor would."""

    def write(path, text, **meta):
        header = "".join(f"{key}: {value}\n" for key, value in meta.items())
        file = store.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\n{header}---\n{text}\n" if meta else f"{text}\n", "utf-8")
        return file

    return write


@pytest.fixture
def ids(store):
    def find(query, k=10, viewer=None, using=search.search):
        return [hit.id for hit in using(store, viewer or Viewer(), query, k)]

    return find


@pytest.fixture(scope="session")
def minilm():
    """The default model's folder. It is fetched once, into the checkout's .cache."""
    folder = REPO / ".cache" / "hmem" / "models" / embedding.DEFAULT_MODEL
    if not embedding.graph_in(folder):
        from huggingface_hub import hf_hub_download

        for name in (embedding.TOKENIZER, embedding.GRAPHS[0]):
            hf_hub_download(embedding.DEFAULT_MODEL, name, local_dir=folder)
    return folder


@pytest.fixture
def with_model(minilm, monkeypatch):
    monkeypatch.setenv("HMEM_SEMANTIC_MODEL", os.fspath(minilm))
