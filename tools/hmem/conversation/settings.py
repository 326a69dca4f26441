"""The provider's settings, in the form that `hermes memory setup` asks for them."""

from collections.abc import Mapping
from typing import Any

from ..base.errors import BadInput, HmemError
from ..hermes.config import edit_config
from ..hermes.home import Home
from ..store.folder import Store
from ..store.settings import SWITCHES, Settings

DESCRIPTIONS = {
    "store_folder": "Folder for the notes (absolute, or inside $HERMES_HOME/hmem)",
    "capture_turns": "Save each turn to a transcript",
    "end_summary": "Write a summary when a conversation ends",
    "capture_folder": "Folder in the store for transcripts and summaries",
    "remember_folder": "Folder in the store for remembered facts",
}


def questions(home: Home) -> list[dict[str, Any]]:
    try:
        current = Store.open(home).settings
    except (HmemError, OSError):
        current = Settings()  # `save` reports the fault
    fields: list[dict[str, Any]] = []
    for key, description in DESCRIPTIONS.items():
        value = getattr(current, key)
        answer = {"default": str(value).lower(), "choices": ["true", "false"]} if isinstance(value, bool) else {}
        fields.append({"key": key, "description": description, "default": value} | answer)
    return fields


def save(home: Home, answers: Mapping[str, Any]) -> None:
    store = Store.open(home)
    values = {key: _parsed(store, key, str(answers[key]).strip()) for key in DESCRIPTIONS if key in answers}
    store.create()
    edit_config(store.settings_path, lambda settings: settings.update(values))


def _parsed(store: Store, key: str, answer: str) -> str | bool:
    if isinstance(default := getattr(Settings, key), bool):
        if answer.lower() not in SWITCHES:
            raise BadInput(f"{key} must be true or false, not {answer!r}.")
        return SWITCHES[answer.lower()]
    if answer and key != "store_folder":
        store.locate(answer.rstrip("/"))
    return answer or str(default)
