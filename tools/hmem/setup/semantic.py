"""Setting up the embedding model: its files, and its packages, in a folder of ours that no update of Hermes touches."""

import importlib.util
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypedDict

from ..base.errors import BadInput, Refused
from ..hermes import program
from ..hermes.config import edit_config
from ..recall import embedding, search
from ..store.folder import Store

# By module. The same as the extra `semantic`.
REQUIREMENTS = {
    "huggingface_hub": "huggingface-hub>=0.24",
    "numpy": "numpy>=1.26",
    "onnxruntime": "onnxruntime>=1.18",
    "tokenizers": "tokenizers>=0.19,<1",
}
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
SURVEY = """
import importlib.util, json, sys, sysconfig
missing = [name for name in sys.argv[1:] if not importlib.util.find_spec(name)]
print(json.dumps([missing, sysconfig.get_config_var("EXT_SUFFIX")]))
"""
# The hub's client draws the progress bar, and leaves no partial file under a real name.
DOWNLOAD = """
import sys
packages, name, revision, folder, tokenizer, *graphs = sys.argv[1:]
sys.path.append(packages)
from huggingface_hub import hf_hub_download
for choices in ([tokenizer], graphs):
    for file in choices:
        try:
            hf_hub_download(name, file, revision=revision or None, local_dir=folder)
            break
        except Exception as error:
            cause = str(error).strip().partition("\\n")[0]
    else:
        print(f"no {' or '.join(choices)} could be fetched. {cause}")
        sys.exit(1)
"""


class Embedder(TypedDict):
    model: str
    path: str
    downloaded: bool
    packages: dict[str, list[str]]
    hermes: bool


def install(store: Store, model: str | None, progress: Callable[[list[Any]], Iterable[Any]]) -> Embedder:
    """`model` is a name on the hub or a folder. The setting changes only once the model has been seen to run."""
    name = _named(store, model)
    hermes = program.interpreter(store.home)
    pythons = dict.fromkeys(str(python) for python in (hermes, sys.executable) if python)
    added = {python: _add_packages(store, python) for python in pythons}
    importlib.invalidate_caches()
    folder = embedding.folder_of(store, name)
    if downloaded := not embedding.graph_in(folder):
        _download(name, folder)
    embedding.load_named(store, name)
    store.create()
    edit_config(store.settings_path, lambda settings: settings.update(semantic_model=name))
    search.prepare(Store.open(store.home), progress)
    return {"model": name, "path": str(folder), "downloaded": downloaded, "packages": added, "hermes": bool(hermes)}


def _named(store: Store, model: str | None) -> str:
    if model and (given := Path(model).expanduser()).is_dir():
        if not embedding.graph_in(given):
            raise BadInput(f"{given} must hold {embedding.TOKENIZER} and one of {', '.join(embedding.GRAPHS)}.")
        return str(given.resolve())
    name = model or embedding.chosen(store)
    if not model and name in ("", embedding.OFF):
        return embedding.DEFAULT_MODEL
    if not HUB_NAME.fullmatch(name) and not embedding.graph_in(embedding.folder_of(store, name)):
        raise BadInput(f"{name} is neither a model's folder nor a name on the hub, such as {embedding.DEFAULT_MODEL}.")
    return name


def _add_packages(store: Store, python: str) -> list[str]:
    """Fetch what that Python lacks, in builds that it can load."""
    survey = subprocess.run([python, "-I", "-c", SURVEY, *REQUIREMENTS], capture_output=True, check=False)
    if survey.returncode:
        raise Refused(f"{python} does not run, so nothing could be installed for it.")
    missing, suffix = json.loads(survey.stdout.splitlines()[-1])
    folder = embedding.packages(suffix)
    if not (wanted := [REQUIREMENTS[module] for module in missing if not (folder / module).is_dir()]):
        return []
    if uv := shutil.which("uv") or shutil.which("uv", path=store.home.root / "bin"):
        installer = [uv, "pip", "install", "--python", python]
    elif importlib.util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "--python", python, "install"]
    else:
        raise Refused(f"{sys.executable} has no pip and `uv` is not on the PATH. Install either, and run this again.")
    # The installer's own progress goes to standard error, which leaves ours free for --json.
    command = [*installer, "--target", str(folder), *wanted]
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2, check=False).returncode:
        raise Refused(f"{', '.join(wanted)} could not be installed for {python}; the installer says why above.")
    return wanted


def _download(name: str, folder: Path) -> None:
    wanted = [name, embedding.REVISIONS.get(name, ""), str(folder), embedding.TOKENIZER, *embedding.GRAPHS]
    command = [sys.executable, "-P", "-c", DOWNLOAD, str(embedding.packages()), *wanted]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        cause = done.stdout.decode("utf-8", "replace").strip() or "the hub's client failed."
        raise Refused(f"{name}: {cause} Check the name and the network, or give a folder with --model.")
