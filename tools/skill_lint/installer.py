"""Which of a pack's skills the `skills` CLI (1.7.4) offers, and the plugin manifests that guide it."""

import json
import os
from os.path import basename, dirname, join, normpath, realpath

from .source import Source

_AGENT_FOLDERS = """agents claude cline codebuddy codex commandcode continue factory github goose grok iflow junie kilo
kilocode kimchi kiro minimax mux neovate opencode openhands pi posit/assistant qoder roo trae windsurf zcode zencoder"""
_CONTAINERS = ["skills", "skills/.curated", "skills/.experimental", "skills/.system"]
_CONTAINERS += [f".{name}/skills" for name in _AGENT_FOLDERS.split()]
_SKIPPED = {"dist", "build"}


class Manifest(Source):
    """`leads` pairs each local path, as written, with its folder. `searched` is where the CLI then looks."""

    def __init__(self, root: str, name: str) -> None:
        super().__init__(join(root, ".claude-plugin", name))
        self.leads: list[tuple[str, str]] = []
        self.searched: list[str] = []
        try:
            data = json.loads(self.data.decode())
            base = data.get("metadata", {}).get("pluginRoot", "./")
            for plugin in data.get("plugins", []) if name == "marketplace.json" else [data]:
                if isinstance(source := plugin.get("source", "./"), str) and "://" not in source:
                    self._add(normpath(join(root, base, source)), base, source, plugin.get("skills") or [])
        except (ValueError, RecursionError, AttributeError, TypeError) as error:
            self.error = self.error or (str(error) if isinstance(error, ValueError) else "a value has the wrong type")

    def _add(self, plugin: str, base: str, source: str, skills: str | list[str]) -> None:
        leads = [(path, normpath(join(plugin, path))) for path in ([skills] if isinstance(skills, str) else skills)]
        self.leads += [(source if base == "./" else join(base, source), plugin), *leads]
        listed = [dirname(folder) for path, folder in leads if path[:2] == "./" and isinstance(skills, list)]
        self.searched += [join(plugin, "skills"), *listed] if base[:2] == source[:2] == "./" else []


def manifests(root: str) -> list[Manifest]:
    names = ("marketplace.json", "plugin.json")
    return [Manifest(root, name) for name in names if os.path.isfile(join(root, ".claude-plugin", name))]


def pack_root(path: str) -> str:
    """The folder above a pack's `skills` folder. Many repositories are called `skills` themselves."""
    own = any(os.path.exists(join(path, name)) for name in (".git", ".claude-plugin", "skills", "SKILL.md"))
    return dirname(path) if basename(path) == "skills" and not own else path


def offered(root: str, skills: set[str], installable: list[str]) -> list[str]:
    """It looks in the usual places, and searches the rest only if they hold nothing. A skill hides those within it."""
    if root in installable:
        return [root]
    depths = dict.fromkeys([root, *(folder for manifest in manifests(root) for folder in manifest.searched)], 1)
    for folder in filter(os.path.isdir, (normpath(join(root, name)) for name in _CONTAINERS)):
        depths[folder] = depths[normpath(join(root, os.path.relpath(realpath(folder), realpath(root))))] = 3

    def is_usual(folder: str, depth: int = 1) -> bool:
        above = dirname(folder)
        passable = depth < 3 and above not in skills and basename(above) not in _SKIPPED
        return depths.get(above, 0) >= depth or (passable and is_usual(above, depth + 1))

    paths = ((folder, os.path.relpath(folder, root).split(os.sep)) for folder in installable)
    near = (folder for folder, parts in paths if len(parts) <= 5 and _SKIPPED.isdisjoint(parts))
    return list(filter(is_usual, installable)) or list(near)
