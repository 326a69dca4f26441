"""Which of a skill's files it needs at run time."""

import posixpath
import re
from functools import lru_cache

from .subjects import PAPERWORK, TEST_FOLDERS, Skill, is_markdown, is_support

# A path behind one of the ways in which agents and authors write "this skill's folder".
THROUGH_VARIABLE = re.compile(
    r"(?:\$\{?|\{\{?|<)(baseDir|CLAUDE_PLUGIN_ROOT|(?i:(?:claude_|hermes_)?skill[_-]?(?:dir|directory|root|path)))"
    r"""[}>]*"?/([^\s"'`()\]|;,#]*)"""
)
_SPARE = re.compile(
    r"(?i)(^|/)(\.|(readme|licen[cs]e|copying|notice|changelog)(\.\w+)?$|test[_-].*\.(py|sh|[jt]s)$|conftest\.|go\.sum)"
    r"|[_.-](test|spec|lock)\.(?!md)\w+$|\.(lockb?|pyc|ico|icns|bats|snap)$|(icon|logo)[^.]*\.(png|svg|jpe?g|webp)$"
)
_WORD = re.compile(r"[\w./-]+")
_IMPORT = re.compile(r"^[ \t]*(?:from|import) (?:.*\([^)]*|.*)|\b(?:require\w*|import|from)[ (]+['\"].*", re.MULTILINE)
_MODULE = re.compile(r"([\w-]+)(?:/__init__|/index)?\.(?:py|[cm]?[jt]s|rb)$")


def is_spare(name: str) -> bool:
    """Tests, locks, icons and paperwork: needed only if something uses them."""
    return bool(_SPARE.search(name) or TEST_FOLDERS.search(name) or PAPERWORK.fullmatch(name))


@lru_cache(maxsize=1)
def used(skill: Skill) -> set[str]:
    """The files that SKILL.md speaks of, and those that they import or speak of in turn."""
    found = skill.named & skill.files.keys()
    by_word: dict[str, list[str]] = {}
    for name in (name for name in skill.files.keys() - found if not PAPERWORK.fullmatch(name)):
        parts = name.split("/")
        words = ["/".join(parts[start:]) for start in range(1 if TEST_FOLDERS.search(name) else len(parts))]
        modules = [] if TEST_FOLDERS.search(name) else _MODULE.findall(name)
        for word in [*(word for word in words if "." in word or "/" in word), *(f"import {m}" for m in modules)]:
            by_word.setdefault(word, []).append(name)
    pending = list(found)
    while pending and by_word:
        prose = is_markdown(reader := pending.pop())
        for word in _words(skill.page(reader).text, prose=prose) & by_word.keys():
            new = {name for name in by_word[word] if word == name or not (prose and is_spare(name))} - found
            found |= new
            pending += new
    return found


def needed(skill: Skill) -> set[str]:
    """A support file is taken to be needed even if nothing speaks of it, unless only Codex's own listing does."""
    listing = skill.page("agents/openai.yaml").text if "agents/openai.yaml" in skill.files else ""
    orphans = filter(is_support, skill.files.keys() - used(skill))
    return used(skill) | {name for name in orphans if not (is_spare(name) or name in listing)}


def _words(text: str, *, prose: bool) -> set[str]:
    distinct = THROUGH_VARIABLE.sub(r" \2", " ".join(set(text.split())))  # most words repeat, and splitting is cheap
    words = {word.lstrip("./").rstrip(".") for word in set(_WORD.findall(distinct))}
    if prose:
        return words
    modules = {f"import {word}" for word in re.findall(r"[\w-]+", " ".join(_IMPORT.findall(text)))}
    return words | modules | set(map(posixpath.basename, words))
