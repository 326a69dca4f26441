"""Apply the rules to everything found: suppression, fixes, and a process for each core."""

import gc
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from . import rules as _registered  # noqa: F401
from .config import Config, covers
from .findings import RULES, SEVERITIES, Finding, Place, Problem, Rule
from .scanner import Scanner
from .search import Search
from .source import DRAFTS
from .subjects import Folder, Page, Skill

Subject = TypeVar("Subject", bound=Folder | Search)
# A skill's findings, its name if it can be installed, and its pages that Hermes 0.19.0 takes for skills.
Checked = tuple[list[Finding], str | None, list[str]]
# Below this many skills for each, a process costs more to start than it saves.
SKILLS_PER_PROCESS = 100
_NAME_RULES = ("field-invalid", "field-name-folder", "hermes-command", "hermes-name")
_LOOSE_PAGE = re.compile(r"(?!(references|templates|assets|scripts)/|SKILL\.md).*\.md")
_DIRECTIVE = re.compile(r"(?<!`)(<!--|#) *skill-lint: *disable-(line|next-line|file)((?:[ ,]+[a-z][a-z-]*[a-z])+)")


class Checker:
    def __init__(self, config: Config, fix: bool) -> None:
        self.config, self.fix = config, fix
        self.unscanned = ""  # why the scanner was not asked, where it matters
        enabled = [rule.id for rule in RULES.values() if config.enables(rule) or rule.id == "skill-missing"]
        kinds: tuple[type, ...] = (Search, Folder, Skill, Page)
        self._rule_ids = {kind: [name for name in enabled if issubclass(kind, RULES[name].subject)] for kind in kinds}

    def everything(self, search: Search) -> list[Finding]:
        config, scanner = self.config, None
        if config.weigh("error", ["hermes"]) and (config.enables(RULES["hermes-scan"]) or self.fix):
            try:
                scanner = None if config.scan is False else Scanner()
                self.unscanned = "" if scanner else "you gave --no-scan"
            except OSError as error:
                if config.scan:
                    raise
                self.unscanned = str(error)
        self.config = config._replace(scanner=scanner)
        try:
            return self._everything(search)
        finally:
            if scanner:
                scanner.close()

    def _everything(self, search: Search) -> list[Finding]:
        # Masters are fixed before the skills that copy them.
        found = [finding for root, kinds in search.pages.items() for finding in self._pages(root, kinds)]
        results = dict(zip(search.skills, self._skills(search.skills), strict=True))
        search.names = {root: name for root, (_, name, _) in results.items() if name}
        search.loose_pages = [path for _, _, paths in results.values() for path in paths]
        found += [finding for findings, _, _ in results.values() for finding in findings]
        found += self._settle(lambda: search)[0]
        return sorted(set(found), key=lambda finding: finding[:6])

    def _pages(self, root: str, kinds: dict[str, str]) -> list[Finding]:
        return self._settle(lambda: Folder(root, self.config, kinds))[0]

    def _skill(self, root: str) -> Checked:
        findings, skill = self._settle(lambda: Skill(root, self.config))
        loose = [skill.path(name) for name in skill.files if _LOOSE_PAGE.fullmatch(name)]
        listed = isinstance(skill.field("description"), str) and skill.field("metadata", "internal") is not True
        return findings, name if listed and isinstance(name := skill.field("name"), str) else None, loose

    def _settle(self, look: Callable[[], Subject]) -> tuple[list[Finding], Subject]:
        """A fix moves positions, so each one is followed by a new look."""
        tried: set[tuple[str, Place, str]] = set()  # two fixes can undo each other, as when a master is itself at fault
        withheld: dict[tuple[str, Place, str], str] = {}
        while True:
            problems = _one_for_the_name(subject := look(), self._unsuppressed(subject))
            fixes = {(rule.id, p.place, p.message): p.fix for rule, p in problems if self.fix and p.fix}
            if not (key := next((key for key in fixes if key not in tried), None)):
                return [_finding(r, p, withheld.get((r.id, p.place, p.message))) for r, p in problems], subject
            tried.add(key)
            if self.config.scanner and isinstance(subject, Skill) and (cause := _blocked_by(fixes[key], subject)):
                withheld[key] = f"Not fixed: Hermes's scanner would block {cause}. Reword that, or accept this finding."
            elif key[0] == "hermes-unnamed" and self.unscanned and self.config.scan is None:
                withheld[key] = "Not fixed: Hermes's scanner may block these files. Install Hermes, or add --no-scan."
            else:
                fixes[key]()

    def _skills(self, roots: list[str]) -> Iterable[Checked]:
        cores = os.cpu_count() or 1
        if sys.platform == "linux":
            cores = len(os.sched_getaffinity(0))
        workers = min(cores, len(roots) // SKILLS_PER_PROCESS, 16)
        start = partial(futures.ProcessPoolExecutor, workers, initializer=gc.set_threshold, initargs=(20_000,))
        if workers >= 2 and not self.fix and not self.config.scanner:
            with suppress(OSError, NotImplementedError), start() as pool:  # some sandboxes have no semaphores
                return list(pool.map(self._skill, roots, chunksize=25))
        return map(self._skill, roots)

    def _unsuppressed(self, subject: Folder | Search) -> list[tuple[Rule, Problem]]:
        problems = self._problems(subject)
        if isinstance(subject, Search):
            roots = {os.path.dirname(problem.place.path) for _, problem in problems}
            pages = [Skill(root, self.config).main for root in roots & subject.names.keys()]
        elif isinstance(subject, Skill) and subject.main.name in subject.bad_links:
            return [(rule, problem._replace(fix=None)) for rule, problem in problems]
        else:
            pages = list(map(subject.page, subject.kinds))
            problems += [pair for page in pages for pair in self._problems(page)]
        for page in pages if problems else ():
            for line, names in _disabled(page):
                spot = (page.path, line) if line else (page.path,)
                problems = [(r, p) for r, p in problems if p.place[: len(spot)] != spot or not covers(names, r.id)]
        return problems

    def _problems(self, subject: object) -> list[tuple[Rule, Problem]]:
        """Those that concern the pack's agents, each with its final severity and agents."""
        found = []
        for rule in map(RULES.__getitem__, self._rule_ids[type(subject)]):
            for problem in rule.check(subject):
                agents = problem.agents or rule.agents
                if level := self.config.weigh(problem.severity or rule.severity, agents.split()):
                    level = self.config.severity.get(rule.id, level)
                    found.append((rule, problem._replace(severity=level, agents=agents)))
        return found


def _blocked_by(fix: Callable[[], object], skill: Skill) -> str | None:
    """What the scanner would newly refuse after this fix, which is tried on drafts."""

    def hits(skill: Skill) -> set[tuple[str, bool]]:
        return {(f"{hit.file} ({hit.text})", whole) for whole in (False, True) for hit in skill.blocking(whole=whole)}

    def after() -> set[tuple[str, bool]]:
        DRAFTS.set(dict(DRAFTS.get() or {}))
        fix()
        return hits(Skill(skill.root, skill.config))

    return min((cause for cause, _ in copy_context().run(after) - hits(skill)), default=None)


def _one_for_the_name(subject: object, problems: list[tuple[Rule, Problem]]) -> list[tuple[Rule, Problem]]:
    """A new name mends all its faults, so only the gravest is kept."""
    place = subject.field_place("name") if isinstance(subject, Skill) and "name" in subject.fields else None
    faults = [(rule, p) for rule, p in problems if rule.id in _NAME_RULES and p.place == place]
    faults.sort(key=lambda pair: (-SEVERITIES.index(str(pair[1].severity)), not pair[1].fix))
    return [pair for pair in problems if pair not in faults[1:]]


def _finding(rule: Rule, problem: Problem, withheld: str | None) -> Finding:
    place, message, remedy, actual, limit, fix, level, agents = problem
    if withheld:
        remedy, fix = withheld, None
    return Finding(*place, rule.id, str(level), message, remedy, actual, limit, bool(fix), tuple(str(agents).split()))


def _disabled(page: Page) -> Iterator[tuple[int | None, list[str]]]:
    """The line (None for all) and the rule names of each suppression comment that is not sample text."""
    for match in _DIRECTIVE.finditer(page.text) if "skill-lint:" in page.text else ():
        line = page.at(match.start()).line
        if match.start() < page.body_start or (match[1] == "<!--" and line not in page.markdown.code_lines):
            yield {"line": line, "next-line": line + 1}.get(match[2]), match[3].replace(",", " ").split()
