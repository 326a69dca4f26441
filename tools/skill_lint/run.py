"""Apply the rules to everything found: suppression, fixes, and a process for each core."""

import gc
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import suppress
from functools import partial
from typing import TypeVar

from . import rules as _registered  # noqa: F401
from .config import Config, covers
from .findings import RULES, Finding, Place, Problem, Rule
from .search import Search
from .subjects import Folder, Page, Skill

Subject = TypeVar("Subject", bound=Folder | Search)
# Below this many skills for each, a process costs more to start than it saves.
SKILLS_PER_PROCESS = 100
_DIRECTIVE = re.compile(r"(?<!`)(<!--|#) *skill-lint: *disable-(line|next-line|file)((?:[ ,]+[a-z][a-z-]*[a-z])+)")


class Checker:
    def __init__(self, config: Config, fix: bool) -> None:
        self.config, self.fix = config, fix
        enabled = [rule.id for rule in RULES.values() if config.enables(rule) or rule.id == "skill-missing"]
        kinds: tuple[type, ...] = (Search, Folder, Skill, Page)
        self._rule_ids = {kind: [name for name in enabled if issubclass(kind, RULES[name].subject)] for kind in kinds}

    def everything(self, search: Search) -> list[Finding]:
        # Masters are fixed before the skills that copy them.
        found = [finding for root, kinds in search.pages.items() for finding in self.folder(root, kinds)]
        results = dict(zip(search.skills, self._skills(search.skills), strict=True))
        search.names = {root: name for root, (_, name) in results.items() if name}
        found += [finding for findings, _ in (*results.values(), self._settle(lambda: search)) for finding in findings]
        return sorted(set(found), key=lambda finding: finding[:6])

    def folder(self, root: str, kinds: dict[str, str] | None = None) -> list[Finding]:
        """Check a skill, or with `kinds` those pages."""
        return (self._skill(root) if kinds is None else self._settle(lambda: Folder(root, self.config, kinds)))[0]

    def _skill(self, root: str) -> tuple[list[Finding], str | None]:
        findings, skill = self._settle(lambda: Skill(root, self.config))
        listed = isinstance(skill.field("description"), str) and skill.field("metadata", "internal") is not True
        return findings, name if listed and isinstance(name := skill.field("name"), str) else None

    def _settle(self, look: Callable[[], Subject]) -> tuple[list[Finding], Subject]:
        """A fix moves positions, so each one is followed by a new look."""
        tried: set[tuple[str, Place, str]] = set()  # two fixes can undo each other, as when a master is itself at fault
        while True:
            problems = self._unsuppressed(subject := look())
            fixes = {(rule.id, p.place, p.message): p.fix for rule, p in problems if self.fix and p.fix}
            if not (key := next((key for key in fixes if key not in tried), None)):
                return [_finding(*pair) for pair in problems], subject
            tried.add(key)
            fixes[key]()

    def _skills(self, roots: list[str]) -> Iterable[tuple[list[Finding], str | None]]:
        cores = os.cpu_count() or 1
        if sys.platform == "linux":
            cores = len(os.sched_getaffinity(0))
        workers = min(cores, len(roots) // SKILLS_PER_PROCESS, 16)
        start = partial(futures.ProcessPoolExecutor, workers, initializer=gc.set_threshold, initargs=(20_000,))
        if workers >= 2 and not self.fix:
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


def _finding(rule: Rule, problem: Problem) -> Finding:
    place, message, remedy, actual, limit, fix, level, agents = problem
    return Finding(*place, rule.id, str(level), message, remedy, actual, limit, bool(fix), tuple(str(agents).split()))


def _disabled(page: Page) -> Iterator[tuple[int | None, list[str]]]:
    """The line (None for all) and the rule names of each suppression comment that is not sample text."""
    for match in _DIRECTIVE.finditer(page.text) if "skill-lint:" in page.text else ():
        line = page.at(match.start()).line
        if match.start() < page.body_start or (match[1] == "<!--" and line not in page.markdown.code_lines):
            yield {"line": line, "next-line": line + 1}.get(match[2]), match[3].replace(",", " ").split()
