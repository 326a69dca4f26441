"""What Hermes Agent's installer, skill list and scanner make of a skill."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from ..fetch import SUPPORT_FOLDERS
from ..findings import Place, Problem, rule, some
from ..needs import needed, used
from ..schema import CONDITIONS
from ..subjects import Page, Skill, is_support, is_within
from .links import faulty_links

VISIBLE_DESCRIPTION = 60
_LATER = "Later versions download the whole folder."
_LICENCE = re.compile(r"(?i)(licen[cs]e|copying|notice|changelog)\b")
_SYSTEMS = {"linux": "linux", "macos": "darwin", "windows": "win32"}
_TOOLSETS = """browser browser-cdp clarify code_execution computer_use cronjob delegation discord discord_admin file
    feishu_doc feishu_drive hermes-yuanbao homeassistant image_gen kanban memory project session_search skills spotify
    terminal todo tts video video_gen vision web x_search"""


@rule("error", Skill, "hermes-0.19")
def hermes_fetch(skill: Skill) -> Iterator[Problem]:
    """Hermes 0.19.0 downloads each path in SKILL.md, code blocks too, that begins with `references/`, `templates/`,
    `scripts/`, `assets/` or `examples/`. A missing file or a glob aborts it; a folder, `..` or `:` aborts any."""
    aborts: dict[str, list[Problem]] = {}
    unmet = (mention for mention in reversed(skill.mentions) if mention.path not in skill.files)
    for offset, written, path in sorted({each.path or each.written: each for each in unmet}.values()):  # first of each
        if path is None:
            cause, remedy = "climbs with ..", "Write the path from the skill's folder."
        elif (spelled := skill.spelling(path)) and spelled != path:
            cause, remedy = "differs in case from the file", f"Write {spelled}."
        elif spelled and any(is_within(skill.path(path), ignored) for ignored in skill.config.git_ignored):
            cause, remedy = "is ignored by git", "Commit it."
        elif spelled and Path(skill.path(path)).is_file():
            continue
        elif spelled:
            cause, remedy = "is a folder", "Name each file in it instead."
        elif set(written) & set("*?[{"):
            cause, remedy = "is taken for a file name, not a pattern", "Name each file, with a space or ` after it."
        else:
            cause, remedy = "is taken for a file of the skill", "If it is not one, reword it or write $PWD/ before it."
        later = path is None or cause == "is a folder" or (":" in path and not set(written) & set("*?[]"))
        written = written.rstrip(".,;:") if path else written
        problem = Problem(skill.main.at(offset), f"Hermes aborts the install: {written} {cause}", remedy, written)
        aborts.setdefault("hermes" if later else "hermes-0.19", []).append(problem)
    for agents, (first, *rest) in aborts.items():
        others = [str(problem.actual) for problem in rest]
        message = first.message + (f"; it also stops at {some(others)}" if others else "")
        yield first._replace(message=message, actual=", ".join([str(first.actual), *others]), agents=agents)


@rule("warning", Skill, "hermes-0.19", fixable=True)
def hermes_unnamed(skill: Skill) -> Iterator[Problem]:
    """A support file is left out unless SKILL.md names it after a space, a quote, a backtick or a link's `](`, not `./`
    or a variable. Unused tests, locks and icons do not count. The fix names the files in use in a last line."""
    if (page := skill.main).loaded and (names := sorted(filter(is_support, needed(skill) - skill.named))):
        listed, end = ", ".join(f"`{quote(name)}`" for name in names if name in used(skill)), len(page.text)
        line_end = "\r\n" if "\r\n" in page.text else "\n"
        fix = page.edit(end, end, f"{line_end * (2 - page.text.endswith(line_end))}This skill uses {listed}.{line_end}")
        remedy = f"Name each in SKILL.md, like `scripts/a.py`, or delete it. {_LATER}"
        yield _left_out(skill, names, "not named in SKILL.md", remedy)._replace(fix=fix if listed else None)


@rule("warning", Page, "hermes-0.19")
def hermes_outside(page: Page) -> Iterator[Problem]:
    """The skill links to, names or imports a file of its own outside the five support folders, which is left out."""
    if page.kind != "skill" or not isinstance(skill := page.folder, Skill):
        return
    others = {name for name in skill.files.keys() - skill.named if not is_support(name)}
    linked = {name for each in skill.kinds if others for *_, name in faulty_links(skill.page(each), "outside")}
    if names := sorted(name for name in linked | (others & used(skill)) if not _LICENCE.match(name)):
        remedy = f"Move each into one of {', '.join(SUPPORT_FOLDERS)}. {_LATER}"
        yield _left_out(skill, names, "not in a support folder", remedy)


def _left_out(skill: Skill, names: list[str], cause: str, remedy: str) -> Problem:
    offset = min((skill.main.text.find(name) for name in names if name in skill.main.text), default=0)
    return Problem(skill.main.at(offset), f"Hermes leaves out {some(names)}: {cause}", remedy, ", ".join(names))


@rule("error", Skill, "hermes", fixable=True)
def hermes_platforms(skill: Skill) -> Iterator[Problem]:
    """No system matches `platforms`, so Hermes never lists the skill. If some values match, this is a warning."""
    value = skill.field("platforms") or []
    words = [str(word).lower().strip() for word in (value if isinstance(value, list) else [value])]
    systems = (*_SYSTEMS.values(), "android", "termux", "freebsd", "openbsd")
    unknown = [word for word in words if not any(system.startswith(_SYSTEMS.get(word, word)) for system in systems)]
    if unknown and not _SYSTEMS.keys() <= set(words):
        message, severity = f"no system matches {some(unknown)[:80]!r}", None if unknown == words else "warning"
        remedy = "Hermes lists the skill only on those named: write [linux, macos, windows], or some of them."
        fix = _as_list(skill, "platforms") if set(re.split("[ ,]+", words[0])) <= _SYSTEMS.keys() else None
        yield Problem(skill.field_place("platforms"), message, remedy, unknown[0][:80], None, fix, severity)


@rule("error", Skill, "hermes", fixable=True)
def hermes_condition(skill: Skill) -> Iterator[Problem]:
    """`requires_toolsets` and its kin under `metadata.hermes` must be lists of names. Hermes reads text letter by
    letter, and cannot build its skill list if the value is left empty. A toolset unknown to 0.19.0 is a warning."""
    for path in skill.values.keys() & {("metadata", "hermes", key) for key in CONDITIONS}:
        place, key, value = skill.field_place(*path), path[-1], skill.field(*path)
        if value != "" and not (isinstance(value, list) and all(isinstance(word, str) for word in value)):
            severity = "warning" if isinstance(value, str) and key.startswith("fallback") else None
            message = f"{key} is not a list of names, so Hermes {'ignores it' if severity else 'hides the skill'}"
            yield Problem(place, message, "Write it like [terminal].", None, None, _as_list(skill, *path), severity)
        elif key.endswith("sets") and (odd := [w for w in value if w not in _TOOLSETS.split() and w[:4] != "mcp-"]):
            message = f"{key} has {some(odd)[:80]!r}, which is no toolset unless a plugin adds it"
            yield Problem(place, message, "See `hermes tools list`.", odd[0][:80], severity="warning")


def _as_list(skill: Skill, *path: str) -> Callable[[], None] | None:
    words = isinstance(value := skill.field(*path), str) and re.fullmatch(r"\w[\w, -]*", value)
    return skill.rewrite(skill.values.get(path), f"[{', '.join(value.replace(',', ' ').split())}]") if words else None


@rule("note", Skill, "hermes")
def hermes_description(skill: Skill) -> Iterator[Problem]:
    """Hermes's skill list, from which the model chooses, shows 60 characters and cuts a longer description to 57."""
    text = skill.field("description")
    if isinstance(text, str) and (length := len(text.strip().strip("'\""))) > VISIBLE_DESCRIPTION:
        message = f"the description has {length:,} characters; Hermes shows {VISIBLE_DESCRIPTION}"
        remedy = "Shorten it, or put the trigger in the first 57."
        yield Problem(skill.field_place("description"), message, remedy, length, VISIBLE_DESCRIPTION)


@rule("note", Skill, "hermes")
def hermes_name(skill: Skill) -> Iterator[Problem]:
    """Installing from a URL, Hermes asks for another name if this one begins with a digit or is a generic word."""
    if isinstance(name := skill.field("name"), str) and re.match(r"\d|(skill|readme|index|unnamed-skill)$", name):
        message = f"Hermes does not take the name {name[:80]!r} from a URL"
        yield Problem(skill.field_place("name"), message, "Begin it with a letter, and make it specific.", name[:80])


@rule("error", Skill, "hermes")
def hermes_scan(skill: Skill) -> Iterator[Problem]:
    """The security scanner of the installed Hermes would block what that version downloads."""
    version = skill.config.scanner.version if skill.config.scanner else ""
    # The matched text is left out, because it may be a secret.
    for file, line, pattern, severity, text in skill.blocking(whole=version != "0.19.0"):
        place = Place(skill.path(file) if Path(file).as_posix() in skill.files else skill.main.path, max(line, 1))
        message = f"the scanner of Hermes {version} blocks the install ({severity}): {text}"
        yield Problem(place, message, "Reword or remove it. --force passes high findings, not critical.", pattern)
