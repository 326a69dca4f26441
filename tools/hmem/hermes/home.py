"""A Hermes home, found as the `hermes` command finds it."""

import contextlib
import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base import clock
from ..base.decoding import MIB, read_text
from ..base.errors import BadInput
from ..base.files import expand_user
from .config import PROVIDER, HostConfig, read_config

BACKUP_SKIPS = ("backups", "checkpoints", "venv")
"""`hermes backup` passes over every folder of such a name."""


@dataclass(frozen=True)
class Home:
    path: Path
    source: str = "--home"
    """How it was found, in words for the user."""

    @cached_property
    def config(self) -> HostConfig:
        return read_config(self.config_path)

    def set_clock(self) -> None:
        """From here on, this thread's dates are in the time zone of Hermes's own prompt."""
        zone = os.environ.get("HERMES_TIMEZONE", "").strip()
        with contextlib.suppress(BadInput, OSError):  # Whoever needs the settings reports that they are damaged.
            zone = zone or str(read_config(self.config_path).get("timezone", "")).strip()
        clock.use_zone(zone)

    def reread_config(self) -> None:
        vars(self).pop("config", None)

    @property
    def config_path(self) -> Path:
        return self.path / "config.yaml"

    @property
    def ours(self) -> Path:
        """The folder in which hmem keeps all that is its own."""
        return self.path / "hmem"

    @property
    def env_path(self) -> Path:
        return self.path / ".env"

    @property
    def plugin_path(self) -> Path:
        return self.path / "plugins" / PROVIDER

    @property
    def root(self) -> Path:
        """The default profile's home, which holds the others."""
        return self.path.parents[1] if self.path.parent.name == "profiles" else self.path

    @property
    def profile(self) -> str:
        return "default" if self.root == self.path else self.path.name

    def profiles(self) -> list["Home"]:
        named = sorted(path for path in self.root.glob("profiles/*") if path.is_dir())
        return [Home(path, "profile") for path in (self.root, *named)]


def find_home(explicit: str | Path | None = None) -> Home:
    if explicit:
        home = Home(_absolute(explicit))
    elif variable := os.environ.get("HERMES_HOME", "").strip():
        home = _follow_active_profile(Home(_absolute(variable), "HERMES_HOME"))
    else:
        home = _follow_active_profile(Home(_platform_default(), "platform default"))
    if home.path.exists() and not home.path.is_dir():
        raise BadInput(f"The Hermes home {home.path} ({home.source}) is not a folder.")
    if explicit and not home.path.exists():
        raise BadInput(f"There is no folder {home.path}. Check the path given to --home.")
    return home


def _absolute(path: str | Path) -> Path:
    return expand_user(path).absolute()


def _platform_default() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local", "hermes")
    return Path.home() / ".hermes"


def _follow_active_profile(home: Home) -> Home:
    marker = home.path / "active_profile"
    if home.root != home.path or not marker.is_file():
        return home
    # Inside a running Hermes the profile is settled, whatever has been made active since.
    if home.source == "HERMES_HOME" and os.environ.get("HERMES_SESSION_ID"):
        return home
    name = read_text(marker, MIB).strip().lower()
    if name in ("", "default"):
        return home
    profile = home.path / "profiles" / name
    if profile.name != name or name == ".." or not profile.is_dir():
        raise BadInput(f"{marker} names the profile {name!r}, which does not exist. Run `hermes profile use NAME`.")
    return Home(profile, "active profile")
