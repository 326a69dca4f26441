"""The optional embedding model: where it is, and running it. Nothing here uses the network."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.errors import Refused
from ..store.folder import Store

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
"""The commit that was measured. A model that the user names is fetched as it now stands."""
OFF = "none"
TOKENIZER = "tokenizer.json"
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""In order of preference."""
LONGEST_INPUT = 256
UNRELATED = ("The kettle is bent.", "Prime numbers never end.", "Who won the election?", "She sings alto.")
ENGLISH_VOCABULARY = 60_000
"""A model with no more tokens than this knows only English, and finds all Chinese or Russian texts alike."""


def chosen(store: Store) -> str:
    """The model that the user has named, or nothing."""
    return os.environ.get("HMEM_SEMANTIC_MODEL") or store.settings.semantic_model


def downloads() -> Path:
    """One copy of a model serves every profile."""
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(base or Path.home() / ".cache") / "hmem" / "models"


def packages(suffix: str = sysconfig.get_config_var("EXT_SUFFIX")) -> Path:
    """Where `hmem install --semantic` lays what a Python lacks, by the suffix of its compiled modules."""
    return downloads().with_name("packages") / suffix.strip(".")


def folder_of(store: Store, name: str) -> Path:
    given = store.settings_path.parent / os.path.expanduser(name)  # noqa: PTH111 (Path raises on an unknown user)
    return given if given.is_dir() else downloads() / name


def graph_in(folder: Path) -> Path | None:
    """The ONNX file, if the folder holds a whole model."""
    if not (folder / TOKENIZER).is_file():
        return None
    return next((folder / name for name in GRAPHS if (folder / name).is_file()), None)


class Model:
    def __init__(self, folder: Path, graph: Path) -> None:
        # Unless told before it is imported, onnxruntime reports to its maker and keeps a device id.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        # Last, so that Hermes's own packages win, and only for now, so that Hermes finds none that it lacked.
        sys.path.append(str(packages()))
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        finally:
            sys.path.remove(str(packages()))

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        self._inputs = [item.name for item in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(LONGEST_INPUT)
        self.multilingual: bool = self._tokenizer.get_vocab_size() > ENGLISH_VOCABULARY
        self.identity = f"{graph}:{graph.stat().st_size}"
        """Vectors can be compared only if this is the same."""
        first, *others = self.embed(UNRELATED)
        self.unrelated = max(0.0, sum(float(first @ other) for other in others) / len(others))
        """The cosine of texts that have nothing in common. It is near 0 for one model and 0.7 for another."""

    def embed(self, texts: Sequence[str]) -> "NDArray[float32]":
        """A row of unit length for each text. One at a time: a quantised model's result depends on its batch."""
        import numpy

        rows = []
        for text in texts:
            ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
            given: dict[str, Any] = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
            row = output.mean(axis=0) if output.ndim == 2 else output
            rows.append(row / (numpy.linalg.norm(row) or 1))
        return numpy.array(rows, dtype=numpy.float32)


def load(store: Store) -> Model | None:
    """None if no model is wanted. Refuses, with the way out, if one is wanted and cannot be used."""
    name = chosen(store)
    if name == OFF or not (name or graph_in(downloads() / DEFAULT_MODEL)):
        return None
    try:
        return load_named(store, name or DEFAULT_MODEL)
    except Refused as error:
        raise Refused(f"Searching by words alone. {error} Run `hmem install --semantic`.") from None


def load_named(store: Store, name: str) -> Model:
    graph = graph_in(folder := folder_of(store, name))
    loaded = _load(folder, graph, graph.stat().st_mtime_ns) if graph else f"{name} is not installed"
    if isinstance(loaded, str):
        raise Refused(f"The embedding model {loaded}.")
    return loaded


@lru_cache(maxsize=2)
def _load(folder: Path, graph: Path, _changed: int) -> Model | str:
    """The model or why not; a failure is kept too, so that it is not tried again at every turn."""
    try:
        return Model(folder, graph)
    except ImportError as error:
        return f"needs the package {error.name}, which {sys.executable} lacks"
    except Exception as error:  # onnxruntime and tokenizers raise no narrower common type
        return f"in {folder} cannot be run ({str(error).partition(chr(10))[0][:200]})"
