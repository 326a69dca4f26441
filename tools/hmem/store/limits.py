"""The limits of Hermes's two files. They are settings, so we raise them; one that the user chose is left alone."""

from pathlib import Path
from typing import Any

from ..base import state
from ..base.state import State
from ..hermes.config import DEFAULT_LIMITS, edit_config, read_config
from ..hermes.home import Home

START = {"memory": 8000, "user": 4000}
CEILING = 40_000
"""For both files together."""
STEP = 1000
FILL_AFTER_GROWING = 65
"""In per cent."""
CHARACTERS_PER_TOKEN = 4


def is_started(home: Home) -> bool:
    return _path(home).exists()


def start(home: Home) -> dict[str, int]:
    """Raise each limit of ours that is below its starting value. Returns those that changed."""
    raised = {target: limit for target, limit in START.items() if is_ours(home, target) and _now(home, target) < limit}
    for target, limit in raised.items():
        _set_ours(home, target, limit)
    if not is_started(home):
        state.write(_path(home), {})
    return raised


def is_ours(home: Home, target: str) -> bool:
    return _now(home, target) in (DEFAULT_LIMITS[target], *_set_by_us(home).get(target, ()))


def grow(home: Home, target: str, needed: int) -> int:
    """Give a limit of ours room for so many characters, and some to spare. Returns the limit as it is then."""
    limit = _now(home, target)
    others = sum(_now(home, other) for other in START if other != target)
    wanted = max(START[target], _rounded_up(needed * 100 // FILL_AFTER_GROWING))
    wanted = min(wanted, CEILING - others)
    if wanted <= limit or not is_ours(home, target):
        return limit
    _set_ours(home, target, wanted)
    return wanted


def hold(home: Home, target: str, limit: int) -> None:
    """Set a limit, whoever chose it, so that no text that is in the prompt stands over it."""
    if is_ours(home, target):
        _set_ours(home, target, limit)
    else:
        _write(home, target, limit)


def give_back(home: Home, target: str) -> None:
    """Return a limit of ours to Hermes's default."""

    def unset(config: dict[str, Any]) -> None:
        del config["memory"][f"{target}_char_limit"]
        if not config["memory"]:
            del config["memory"]

    if is_ours(home, target) and _now(home, target) != DEFAULT_LIMITS[target]:
        edit_config(home.config_path, unset)
        home.reread_config()


def forget(home: Home) -> None:
    """From now on the limits count as the user's."""
    _path(home).unlink(missing_ok=True)


def command(target: str, limit: int) -> str:
    """What the user runs to get half as much room again."""
    return f"hermes config set memory.{target}_char_limit {_rounded_up(limit * 3 // 2)}"


def cost(characters: int) -> str:
    return f"about {round(characters / CHARACTERS_PER_TOKEN, -2):,.0f} tokens"


def _set_ours(home: Home, target: str, limit: int) -> None:
    """Both values count as ours until the config is written, so that a crash makes neither the user's."""
    for ours in ([_now(home, target), limit], [limit]):
        state.write(_path(home), _set_by_us(home) | {target: ours})
        _write(home, target, limit)


def _write(home: Home, target: str, limit: int) -> None:
    def put(config: dict[str, Any]) -> None:
        if not isinstance(config.get("memory"), dict):
            config["memory"] = {}
        config["memory"][f"{target}_char_limit"] = limit

    edit_config(home.config_path, put)
    home.reread_config()


def _set_by_us(home: Home) -> dict[str, list[int]]:
    return state.read(_path(home), lambda held: {target: list(values) for target, values in held.items()}) or {}


def _now(home: Home, target: str) -> int:
    return read_config(home.config_path).limit(target)


def _rounded_up(characters: int) -> int:
    return -(-characters // STEP) * STEP


def _path(home: Home) -> Path:
    return home.ours / State.LIMITS
