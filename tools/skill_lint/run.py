"""Apply the rules to everything found: suppression, fixes, and a process for each core."""

import os
import re
import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain

from . import rules as _registered  # noqa: F401
from .config import Config, covers
from .findings import RULES, Finding, Place, Problem, Rule
from .search import Search
from .subjects import Folder, Page, Skill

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
        found = [self._finding(*pair) for pair in self._problems(search)]
        # Masters are fixed before the skills that copy them.
        for root, kinds in search.pages.items():
            found += self.folder(root, kinds)
        return sorted({*found, *self._skills(search.skills)}, key=lambda finding: finding[:6])

    def folder(self, root: str, kinds: dict[str, str] | None = None) -> list[Finding]:
        """Check a skill, or with `kinds` those pages. A fix moves positions, so each one is followed by a new look."""
        look = partial(Skill, root, self.config) if kinds is None else partial(Folder, root, self.config, kinds)
        problems = self._in_folder(look())
        tried: set[tuple[str, Place]] = (
            set()
        )  # two fixes can undo each other, as when a shared copy's master is itself at fault
        while self.fix and (
            fixes := [(r.id, p.place, p.fix) for r, p in problems if p.fix and (r.id, p.place) not in tried]
        ):
            rule_id, place, fix = fixes[0]
            tried.add((rule_id, place))
            fix()
            problems = self._in_folder(look())
        return [self._finding(*pair) for pair in problems]

    def _skills(self, roots: list[str]) -> Iterator[Finding]:
        cores = os.cpu_count() or 1
        if sys.platform == "linux":
            cores = len(os.sched_getaffinity(0))
        workers = min(cores, len(roots) // SKILLS_PER_PROCESS, 16)
        if workers < 2 or self.fix:
            return chain.from_iterable(map(self.folder, roots))
        from concurrent.futures import ProcessPoolExecutor

        try:
            pool = ProcessPoolExecutor(workers)
        except (OSError, NotImplementedError):  # some sandboxes have no semaphores
            return chain.from_iterable(map(self.folder, roots))
        with pool:
            return chain.from_iterable(list(pool.map(self.folder, roots, chunksize=25)))

    def _in_folder(self, folder: Folder) -> list[tuple[Rule, Problem]]:
        if isinstance(folder, Skill) and folder.main.name in folder.bad_links:
            return [(rule, problem._replace(fix=None)) for rule, problem in self._problems(folder)]
        pages = {page.path: page for page in map(folder.page, folder.kinds)}
        problems = [pair for subject in (folder, *pages.values()) for pair in self._problems(subject)]
        disabled = {path: list(_disabled(page)) for path, page in pages.items()} if problems else {}
        return [
            (rule, problem)
            for rule, problem in problems
            if not any(
                line in (None, problem.place.line) and covers(names, rule.id)
                for line, names in disabled.get(problem.place.path, ())
            )
        ]

    def _problems(self, subject: object) -> list[tuple[Rule, Problem]]:
        rules = map(RULES.__getitem__, self._rule_ids[type(subject)])
        return [(rule, problem) for rule in rules for problem in rule.check(subject)]

    def _finding(self, rule: Rule, problem: Problem) -> Finding:
        place, message, remedy, actual, limit, fix, severity = problem
        severity = self.config.severity.get(rule.id, severity or rule.severity)
        return Finding(*place, rule.id, severity, message, remedy, actual, limit, fix is not None)


def _disabled(page: Page) -> Iterator[tuple[int | None, list[str]]]:
    """The line (None for all) and the rule names of each suppression comment that is not sample text."""
    for match in _DIRECTIVE.finditer(page.text) if "skill-lint:" in page.text else ():
        line = page.at(match.start()).line
        if match.start() < page.body_start or (match[1] == "<!--" and line not in page.markdown.code_lines):
            yield {"line": line, "next-line": line + 1}.get(match[2]), match[3].replace(",", " ").split()
