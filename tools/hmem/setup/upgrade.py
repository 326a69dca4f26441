"""`hmem install` as a whole: add what was asked for, and bring whatever the home already has up to this version."""

from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import HmemError
from ..base.files import locked
from ..hermes import inside, program, sighting
from ..hermes.config import edit_config
from ..hermes.home import Home
from ..memory.tidy.run import repoint
from ..store import limits
from ..store.folder import Store
from ..tasks import loop
from . import bringing, gaps, plugin_copy, relocation, skills

WITHOUT_MIDDLEWARE = (
    "This Hermes has no middleware. The guard keeps secrets out and makes room, but the memory tool takes no verdicts "
    "or cues, and its description still advises shortening entries."
)
ISOLATED = (
    "Hermes runs plugins in a process of their own (plugins.isolation). The guard keeps secrets out and makes room, "
    "but it cannot tell a chat's users apart, asks for no verdicts, and a higher limit holds only from the next "
    "session. A save that still does not fit is refused."
)


@dataclass
class Installed:
    skills: list[skills.SkillOutcome]
    plugin: plugin_copy.InstalledPlugin | None
    folders: dict[str, Path]
    """Each folder of notes that was found again at a new path."""
    loop: str | None = None
    """`updated` or `current`, if the loop is installed."""
    limits: dict[str, int] = field(default_factory=dict)
    """Those that were raised."""
    warnings: list[str] = field(default_factory=list)


def install(store: Store, *, as_provider: bool, guard: bool, replace: bool) -> Installed:
    plugin = plugin_copy.install(store, as_provider=as_provider, guard=guard, replace=replace)
    if guard and not store.settings.guard:
        edit_config(store.settings_path, lambda settings: settings.update(guard=True))
    done = Installed(skills.install(store), plugin, relocation.follow(store))
    try:
        done.loop = loop.update(Store.open(store.home))
    except HmemError as error:
        done.warnings.append(f"The loop was not updated. {error}")
    if done.loop and (warning := sighting.warning(store.home)):
        done.warnings.append(warning)
    store.home.reread_config()
    if plugin and Store.open(store.home).is_guarded:
        with locked(store.lock_path):
            done.limits = limits.start(store.home)
    if as_provider or guard:
        is_old = program.ask(store.home, inside.has_middleware) is False
        done.warnings += guard_gaps(store.home, sighting.HOOKS_ONLY if is_old else None)
    return done


def guard_gaps(home: Home, hooks: str | None) -> list[str]:
    """What the guard cannot do in this Hermes."""
    if hooks == sighting.ISOLATED or (hooks is None and home.config.get("plugins.isolation") == "host"):
        return [ISOLATED]
    return [WITHOUT_MIDDLEWARE] if hooks == sighting.HOOKS_ONLY else []


def fetch(store: Store, old_home: Path) -> bringing.Brought:
    """Bring what is missing from the old home, and lead the index entries to it."""
    brought = bringing.bring(store, old_home)
    relocation.follow(Store.open(store.home))
    store = Store.open(store.home)  # Either step may have changed the settings.
    if any(entry.is_found_in(store) for entry in gaps.astray(store)):
        repoint(store)
    return brought
