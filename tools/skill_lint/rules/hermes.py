"""What Hermes Agent's installer, index and scanner make of a skill."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..fetch import SUPPORT_FOLDERS
from ..findings import Place, Problem, rule
from ..source import MAX_BYTES
from ..subjects import Page, Skill, is_support
from .links import faulty_links

VISIBLE_DESCRIPTION = 60


@rule("error", Skill)
def hermes_fetch(skill: Skill) -> Iterator[Problem]:
    """Hermes downloads every path in SKILL.md that begins with `references/`, `templates/`, `scripts/`, `assets/`
    or `examples/`, even in a code block. One that is missing, a glob or a folder, or holds `..`, aborts the install."""
    for offset, written, path in skill.mentions:
        if path in skill.files:
            continue
        if path is None:
            cause, remedy = "climbs with ..", "Write the path from the skill's folder."
        elif (spelled := skill.spelling(path)) and spelled != path:
            cause, remedy = "differs in case from the file", f"Write {spelled}."
        elif spelled and Path(skill.path(path)).is_file():
            continue
        elif spelled:
            cause, remedy = "is a folder", "Name each file in it instead."
        elif set(written) & set("*?[{"):
            cause, remedy = "is taken for a file name, not a pattern", "Name each file, with a space or ` after it."
        else:
            cause, remedy = "does not exist", "Add the file; if it is not the skill's, write ./ before the path."
        yield Problem(skill.main.at(offset), f"Hermes aborts the install: {written} {cause}", remedy, written)


@rule("warning", Skill)
def hermes_unnamed(skill: Skill) -> Iterator[Problem]:
    """A support file is left out of the install unless SKILL.md itself names it, after a space, a quote, a backtick
    or a link's `](`. A path after `./` or `${HERMES_SKILL_DIR}/` does not count, nor one in another file."""
    named = {mention.path for mention in skill.mentions}
    for name in skill.files if skill.main.loaded else ():
        if is_support(name) and name not in named and "/." not in name:
            offset, written = skill.main.text.find(name), name.replace(" ", "%20")
            place = skill.main.at(offset) if offset >= 0 else Place(skill.path(name))
            cause = "names it in a form that Hermes does not read" if offset >= 0 else "does not name it"
            remedy = f"Write `{written}` in SKILL.md, or delete the file."
            yield Problem(place, f"Hermes leaves out {name}: SKILL.md {cause}", remedy, name)


@rule("warning", Page)
def hermes_outside(page: Page) -> Iterator[Problem]:
    """The skill links to, or SKILL.md names, a file of its own outside the five support folders.
    Hermes installs the skill without it and says nothing."""
    places = {name: place for place, _, name in faulty_links(page, "outside")}
    if page.kind == "skill" and isinstance(page.folder, Skill):
        for name in page.folder.files.keys() - {page.name, *places}:
            if not is_support(name) and page.folder.speaks_of(name):
                pattern = re.compile(rf"""(?<![^\s`"'])(\./|\$\{{\w+\}}/)?{re.escape(name)}(?![\w/-]|\.\w)""")
                if found := pattern.search(page.text, page.body_start):
                    places[name] = page.at(found.start())
    for name, place in places.items():
        folders = ", ".join(SUPPORT_FOLDERS)
        message = f"Hermes leaves out {name}: it is not in a support folder"
        yield Problem(place, message, f"Move it into one of {folders}.", name, folders)


@rule("note", Skill)
def hermes_description(skill: Skill) -> Iterator[Problem]:
    """Hermes's skill index shows 60 characters of a description and cuts a longer one to 57.
    The model chooses skills from that index."""
    description = skill.fields.get("description")
    if isinstance(description, str) and (length := len(description.strip().strip("'\""))) > VISIBLE_DESCRIPTION:
        message = f"the description has {length:,} characters; Hermes shows {VISIBLE_DESCRIPTION}"
        remedy = "Shorten it, or put the trigger in the first 57."
        yield Problem(skill.field_place("description"), message, remedy, length, VISIBLE_DESCRIPTION)


@rule("note", Skill)
def hermes_name(skill: Skill) -> Iterator[Problem]:
    """Installing from a URL, Hermes asks for another name if this one begins with a digit or is a generic word."""
    name = skill.fields.get("name")
    if isinstance(name, str) and (name[:1].isdigit() or name in ("skill", "readme", "index", "unnamed-skill")):
        message = f"Hermes does not take the name {name[:80]!r} from a URL"
        yield Problem(skill.field_place("name"), message, "Begin it with a letter, and make it specific.", name[:80])


@rule("warning", Skill)
def hermes_scan(skill: Skill) -> Iterator[Problem]:
    """With `--scan`, each finding of the installed Hermes's own security scanner.
    High and critical ones block an install and are errors."""
    # The scanner reads without bounds, and a skill that is skipped here already has an error.
    if not skill.config.scan or skill.bad_links or any(size > MAX_BYTES for size in skill.files.values()):
        return
    from tools.skills_guard import scan_skill

    for found in scan_skill(Path(skill.root)).findings:
        name = Path(found.file).as_posix()
        place = Place(skill.path(name) if name in skill.files else skill.main.path, max(found.line, 1))
        # The matched text is left out: it may be a secret.
        message = f"Hermes's scanner rates this {found.severity}: {found.description}"
        severity = "error" if found.severity in ("high", "critical") else None
        yield Problem(place, message, "Reword or remove it.", found.pattern_id, severity=severity)
