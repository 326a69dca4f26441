"""Put the plugin into a Hermes home and take it out again. A receipt remembers what was there before."""

import hashlib
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from ..base import state
from ..base.errors import BadInput, Refused
from ..base.files import locked, make_folder
from ..base.pack import PACKAGE, version
from ..base.state import State
from ..hermes.config import PROVIDER, edit_config, read_config
from ..hermes.home import Home
from ..store.folder import Store

SHAPES = {"memory": dict, "plugins": dict, "plugins.enabled": list, "plugins.disabled": list}
MARK = ".installed-by-hmem"
"""An export takes this along but not the store. A plugin that Hermes installed never had a store to lose."""
LEFT_OUT = {"__pycache__", "api", ".DS_Store", MARK}
KEPT = "It was edited, or hmem did not install it. To replace it, move its folder away and run `hmem install`."


@dataclass
class PluginReceipt:
    previous: str = ""
    """The provider that ours replaced."""
    absent: list[str] = field(default_factory=list)
    """The keys that Hermes's config did not have."""
    digests: list[str] = field(default_factory=list)
    """Of the copies that we made; any other folder is the user's."""


class PluginOutcome(TypedDict):
    status: str
    path: str


class InstalledPlugin(PluginOutcome):
    replaced: str | None
    version: str


class RemovedPlugin(PluginOutcome):
    active: str | None


def difference(home: Home) -> str | None:
    """A warning, if the home's plugin is not this command's."""
    folder = home.plugin_path
    if not _holds_plugin(folder):
        return None
    is_ours = _is_ours(folder, _read_receipt(home))
    if _digest(folder) == _digest(PACKAGE):
        return None
    remedy = "Run `hmem install`." if is_ours else f"{KEPT} ({folder})"
    if version(folder) == version():
        return f"The plugin differs from this command's, although both are {version()}. {remedy}"
    return f"The plugin is version {version(folder)}, and this command {version()}. {remedy}"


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
    folder = home.plugin_path
    if folder.exists() and not _holds_plugin(folder):
        raise Refused(f"{folder} holds another plugin of the same name. Move it away and run this again.")


def install(store: Store, *, as_provider: bool, guard: bool, replace: bool) -> InstalledPlugin | None:
    """With neither switch the config stays as it is, and only a plugin that the home has or asks for is renewed."""
    home, folder = store.home, store.home.plugin_path
    config = read_config(home.config_path)
    is_missed = (config.provider == PROVIDER or config.plugin_enabled) and not folder.exists()
    if enabling := as_provider or guard:
        _check(home, replace=replace or not as_provider)
    elif not (is_missed or _holds_plugin(folder)):
        return None
    store.create()
    with locked(store.lock_path):
        config, receipt = read_config(home.config_path), _read_receipt(home)
        if enabling and config.provider != PROVIDER:
            receipt.previous = str(config.get("memory.provider", "")).strip()
            keys = (["memory.provider", "memory"] if as_provider else []) + ["plugins.enabled", "plugins"]
            # An earlier --guard has added keys that were absent before it.
            receipt.absent = [key for key in keys if config.get(key) is None or key in receipt.absent]
        status = _copy(home, receipt)
        if status != "kept" and not folder.is_symlink():
            (folder / MARK).touch()
        if enabling:
            edit_config(home.config_path, _activate if as_provider else _enable)
    replaced = config.provider if as_provider and config.provider not in ("", PROVIDER) else None
    return {"status": status, "path": str(folder), "replaced": replaced, "version": version(folder)}


def uninstall(store: Store) -> RemovedPlugin | None:
    """Give the slot back and remove our copy. None if the plugin was not installed."""
    home, folder = store.home, store.home.plugin_path
    config = read_config(home.config_path)
    if config.provider != PROVIDER and not config.plugin_enabled and not _receipt_path(home).exists():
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
    _enable(config)


def _enable(config: dict[str, Any]) -> None:
    plugins = _section(config, "plugins", {})
    enabled = _section(plugins, "enabled", [])
    if PROVIDER not in enabled:
        enabled.append(PROVIDER)
    if PROVIDER in (plugins.get("disabled") or []):
        plugins["disabled"].remove(PROVIDER)


def _deactivate(config: dict[str, Any], receipt: PluginReceipt) -> None:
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


def _copy(home: Home, receipt: PluginReceipt) -> str:
    folder, wanted = home.plugin_path, _digest(PACKAGE)
    present = folder.exists() or folder.is_symlink()
    is_current = present and _digest(folder) == wanted
    if is_current or (present and not _is_ours(folder, receipt)):
        # An export carries the plugin without its receipt. The very same files are nobody's own work.
        if is_current and wanted not in receipt.digests:
            receipt.digests = [wanted]
        _save_receipt(home, receipt)
        return "current" if is_current else "kept"
    receipt.digests = [*receipt.digests[-1:], wanted]
    _save_receipt(home, receipt)
    # Built aside, so that Hermes never loads half a plugin.
    staged, old = (home.ours / f"plugin.{age}" for age in ("new", "old"))
    for leftover in (staged, old):
        shutil.rmtree(leftover, ignore_errors=True)
    for name in _files(PACKAGE):
        make_folder((staged / name).parent)
        shutil.copyfile(PACKAGE / name, staged / name)
    make_folder(folder.parent)
    if present:
        shutil.move(folder, old)
    shutil.move(staged, folder)
    shutil.rmtree(old, ignore_errors=True)
    return "updated" if present else "installed"


def _holds_plugin(folder: Path) -> bool:
    """Every release has had this module, which tells its plugin from another of the same name."""
    return (folder / "conversation" / "session.py").is_file()


def _is_ours(folder: Path, receipt: PluginReceipt) -> bool:
    return folder.is_dir() and not folder.is_symlink() and _digest(folder) in receipt.digests


def _files(folder: Path) -> list[Path]:
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(name for name in names if LEFT_OUT.isdisjoint(name.parts))


def _digest(folder: Path) -> str:
    contents = (name.as_posix().encode() + b"\0" + (folder / name).read_bytes() for name in _files(folder))
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def _receipt_path(home: Home) -> Path:
    return home.ours / State.INSTALLED_PLUGIN


def _read_receipt(home: Home) -> PluginReceipt:
    """Without one, the plugin that is installed counts as the user's own."""
    return state.read(_receipt_path(home), lambda held: PluginReceipt(**held)) or PluginReceipt()


def _save_receipt(home: Home, receipt: PluginReceipt) -> None:
    if not _receipt_path(home).exists() or receipt != _read_receipt(home):
        state.write(_receipt_path(home), asdict(receipt))
