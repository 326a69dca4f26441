"""What goes wrong between skills: shared names, and skills that the installer never offers."""

import os
import re
from collections.abc import Iterator

from ..findings import Place, Problem, rule, some
from ..installer import manifests, offered, pack_root
from ..search import Search
from ..subjects import SKILL_FILE, Skill, is_within
from .loading import slash_command


@rule("warning", Search, "hermes skills-cli")
def pack_duplicate(search: Search) -> Iterator[Problem]:
    """Two skills have one name or slash command, so one is lost. A copy of a SKILL.md for another agent is fine."""
    first: dict[str, str] = {}
    for root, name in sorted(search.names.items()):
        if (other := first.setdefault(slash_command(name) if name.isascii() else name.lower(), root)) != root:
            one, two = Skill(other, search.config), Skill(root, search.config)
            if one.main.text.split() != two.main.text.split():
                message = f"{os.path.relpath(other, root)} is also called {name[:80]!r}, so one of the two is lost"
                yield Problem(two.field_place("name"), message, "Rename one, or make them the same.", name[:80])


@rule("error", Search, "hermes")
def pack_ambiguous(search: Search) -> Iterator[Problem]:
    """Hermes does not open a skill whose name is also another skill's folder. Nor does 0.19.0 if it is that of a page
    in any skill, outside `references/`, `templates/`, `assets/` and `scripts/`."""
    rivals = {os.path.basename(path).removesuffix(".md"): (path, "hermes-0.19") for path in search.loose_pages}
    folders = {root: os.path.basename(root) for root in search.names}
    rivals |= {folder: (root, "hermes") for root, folder in folders.items() if folder != search.names[root]}
    for root, name in search.names.items():
        if name in rivals:
            path, agents = rivals[name]
            message = f"Hermes cannot open the skill by its name, which also fits {os.path.relpath(path, root)}"
            place = Skill(root, search.config).field_place("name")
            yield Problem(place, message, "Rename one of the two.", name[:80], agents=agents)


@rule("error", Search, "skills-cli")
def pack_hidden(search: Search) -> Iterator[Problem]:
    """`npx skills add` does not offer a skill: a SKILL.md at the root hides all others, and one in a usual place
    hides those elsewhere. For a dot folder, which is mostly an agent's own, this is a warning."""
    for path, skills in search.packs.items():
        root, installable = pack_root(path), sorted(search.names.keys() & skills)
        shown = {search.names[skill] for skill in offered(root, set(skills), installable)}
        if hidden := [skill for skill in installable if search.names[skill] not in shown]:
            names = [os.path.relpath(skill, root).replace(os.sep, "/") for skill in hidden]
            place = Place(os.path.join(root if root in installable else hidden[0], SKILL_FILE))
            cause = "this SKILL.md hides the rest" if root in installable else "it does not look there"
            message = f"the skills CLI does not offer {some(names)}: {cause}"
            severity = "warning" if all(name[0] == "." for name in names) else None
            yield Problem(place, message, "Keep each skill in skills/NAME.", ", ".join(names), severity=severity)


@rule("error", Search, "claude-code skills-cli", fixable=True)
def pack_manifest(search: Search) -> Iterator[Problem]:
    """A manifest in `.claude-plugin` is not valid, or a path in it leads to no folder of the pack or lacks its `./`."""
    for root, manifest in ((pack, found) for pack in search.packs for found in manifests(pack)):
        if manifest.error:
            yield Problem(manifest.at(), f"the manifest cannot be read: {manifest.error}", "Correct the JSON.")
        for written, folder in manifest.leads:
            found = re.search(rf'(?:(?:source|skills)"\s*:|[\[,])\s*"({re.escape(written)})"(?!\s*:)', manifest.text)
            place = manifest.at(found.start(1) if found else 0)
            if not (is_within(folder, root) and os.path.exists(folder)):
                yield Problem(place, f"{written} leads to nothing in the pack", "Correct or remove it.", written)
            elif written[:2] not in ("./", "."):
                fix = manifest.edit(found.start(1), found.start(1), "./") if found else None
                yield Problem(place, f"{written} is not followed", "Begin the path with ./", written, fix=fix)
