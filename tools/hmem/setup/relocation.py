"""Folders that the settings name by a path on another machine."""

from pathlib import Path
from typing import Any

from ..base import state
from ..base.state import State
from ..hermes.config import edit_config
from ..store.folder import Store
from .backup import NamedFolder, places


def found_again(store: Store, place: NamedFolder) -> Path | None:
    """Where a folder that is gone lies now, if it has moved along with the Hermes home or the user's."""
    before = state.read(_file(store), lambda held: {key: Path(held[key]) for key in _roots(store)}) or {}
    moves = [(old, Path(_roots(store)[key])) for key, old in before.items()]
    guesses = (new / place.path.relative_to(old) for old, new in moves if place.path.is_relative_to(old))
    return None if place.path.exists() else next((guess for guess in guesses if guess.is_dir()), None)


def follow(store: Store) -> dict[str, Path]:
    """Point the settings at each folder that was found again, and note where the two homes are now."""
    moved = {place: path for place in places(store) if (path := found_again(store, place))}

    def change(settings: dict[str, Any]) -> None:
        for place, path in moved.items():
            holder, keys = settings, list(place.setting)
            while len(keys) > 1 and isinstance(holder.get(keys[0]), dict):
                holder = holder[keys.pop(0)]
            holder[keys[0]] = str(path)  # A project may be written as its path alone.

    store.create()
    if moved:
        edit_config(store.settings_path, change)
    # While a folder is still missing, the old roots are the only way to know it when it arrives.
    settled = all(place in moved or not place.is_missing(store) for place in places(store))
    recorded = state.read(_file(store), dict)
    if recorded is None or (settled and recorded != _roots(store)):
        state.write(_file(store), _roots(store))
    return {place.what: path for place, path in moved.items()}


def _roots(store: Store) -> dict[str, str]:
    return {"home": str(store.home.path), "user": str(Path.home())}


def _file(store: Store) -> Path:
    return store.state / State.INSTALLED_AT
