"""Put the provider into a Hermes home and take it out again. A receipt remembers what was there before."""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..base.decoding import MIB, read_text
from ..base.errors import BadInput, Refused
from ..base.files import locked, write_atomic
from ..base.pack import PACKAGE
from ..host.config import PROVIDER, edit_config, read_config
from ..host.home import Home
from ..store.folder import Store

SHAPES = {"memory": dict, "plugins": dict, "plugins.enabled": list, "plugins.disabled": list}
LEFT_OUT = {"__pycache__", "pack", ".DS_Store"}


@dataclass
class Receipt:
    previous: str = ""
    """The provider that ours replaced."""
    absent: list[str] = field(default_factory=list)
    """The keys that Hermes's config did not have."""
    digests: list[str] = field(default_factory=list)
    """Of the copies that we made; any other folder is the user's."""


def _check(home: Home, *, replace: bool) -> None:
    """Refuse before anything is written."""
    config = read_config(home.config_path)
    if config.provider not in ("", PROVIDER) and not replace:
        raise Refused(
            f"The memory provider is {config.provider}, and Hermes runs only one. Add --replace to switch; "
            "its data stays, and `hmem uninstall` switches back."
        )
    for key, kind in SHAPES.items():
        if not isinstance(config.get(key) or kind(), kind):
            raise BadInput(f"{config.path}: {key} must be {'a list' if kind is list else '`key: value` lines'}.")
    folder = _folder(home)
    if folder.exists() and not (folder / "provider" / "hooks.py").is_file():
        raise Refused(f"{folder} holds another plugin of the same name. Move it away and run this again.")


def install(store: Store, *, replace: bool = False) -> dict[str, Any]:
    """Copy or update the plugin, make it the provider and switch on its slash command."""
    home = store.home
    _check(home, replace=replace)
    store.create()
    with locked(store.lock_path):
        config, receipt = read_config(home.config_path), _read_receipt(home)
        if config.provider != PROVIDER:
            receipt.previous = config.provider
            keys = ("memory.provider", "memory", "plugins.enabled", "plugins")
            receipt.absent = [key for key in keys if config.get(key) is None]
        status = _copy(home, receipt)
        edit_config(home.config_path, _activate)
    replaced = config.provider if config.provider not in ("", PROVIDER) else None
    return {"status": status, "path": str(_folder(home)), "replaced": replaced}


def uninstall(store: Store) -> dict[str, Any] | None:
    """Give the slot back and remove our copy. None if the provider was not installed."""
    home, folder = store.home, _folder(store.home)
    if read_config(home.config_path).provider != PROVIDER and not _receipt_path(home).exists():
        return None
    store.create()
    with locked(store.lock_path):
        receipt = _read_receipt(home)
        edit_config(home.config_path, lambda config: _deactivate(config, receipt))
        if _is_ours(folder, receipt):
            shutil.rmtree(folder)
        _receipt_path(home).unlink(missing_ok=True)
    status = "kept" if folder.exists() else "removed"
    return {"status": status, "path": str(folder), "active": read_config(home.config_path).provider or None}


def _activate(config: dict[str, Any]) -> None:
    _section(config, "memory", {})["provider"] = PROVIDER
    plugins = _section(config, "plugins", {})
    if PROVIDER not in (enabled := _section(plugins, "enabled", [])):
        enabled.append(PROVIDER)
    if PROVIDER in (plugins.get("disabled") or []):
        plugins["disabled"].remove(PROVIDER)


def _deactivate(config: dict[str, Any], receipt: Receipt) -> None:
    memory, plugins = config.get("memory"), config.get("plugins")
    if isinstance(memory, dict) and str(memory.get("provider")).strip() == PROVIDER:
        memory["provider"] = receipt.previous
    if isinstance(plugins, dict) and PROVIDER in (plugins.get("enabled") or []):
        plugins["enabled"].remove(PROVIDER)
    for key in receipt.absent:
        section, _, name = key.rpartition(".")
        holder = config.get(section) if section else config
        if isinstance(holder, dict) and not holder.get(name, True):
            del holder[name]


def _section(holder: dict[str, Any], key: str, empty: Any) -> Any:
    if not isinstance(holder.get(key), type(empty)):
        holder[key] = empty
    return holder[key]


def _copy(home: Home, receipt: Receipt) -> str:
    folder, wanted = _folder(home), _digest(PACKAGE)
    present = folder.exists() or folder.is_symlink()
    if present and (_digest(folder) == wanted or not _is_ours(folder, receipt)):
        _save_receipt(home, receipt)
        return "current" if _digest(folder) == wanted else "kept"
    receipt.digests = [*receipt.digests[-1:], wanted]
    _save_receipt(home, receipt)
    # Built aside, so that Hermes never loads half a plugin.
    staged, old = (home.path / "hmem" / f"plugin.{state}" for state in ("new", "old"))
    for leftover in (staged, old):
        shutil.rmtree(leftover, ignore_errors=True)
    for name in _files(PACKAGE):
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PACKAGE / name, staged / name)
    folder.parent.mkdir(exist_ok=True)
    if present:
        shutil.move(folder, old)
    shutil.move(staged, folder)
    shutil.rmtree(old, ignore_errors=True)
    return "updated" if present else "installed"


def _is_ours(folder: Path, receipt: Receipt) -> bool:
    return folder.is_dir() and not folder.is_symlink() and _digest(folder) in receipt.digests


def _files(folder: Path) -> list[Path]:
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(name for name in names if LEFT_OUT.isdisjoint(name.parts))


def _digest(folder: Path) -> str:
    contents = (name.as_posix().encode() + b"\0" + (folder / name).read_bytes() for name in _files(folder))
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def _folder(home: Home) -> Path:
    return home.path / "plugins" / PROVIDER


def _receipt_path(home: Home) -> Path:
    return home.path / "hmem" / "installed-provider.json"


def _read_receipt(home: Home) -> Receipt:
    path = _receipt_path(home)
    try:
        return Receipt(**json.loads(read_text(path, MIB))) if path.exists() else Receipt()
    except (ValueError, TypeError):
        raise BadInput(f"{path} is damaged. Delete it; the plugin now installed then counts as your own.") from None


def _save_receipt(home: Home, receipt: Receipt) -> None:
    write_atomic(_receipt_path(home), json.dumps(asdict(receipt), indent=1).encode())
