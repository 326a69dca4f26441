"""Entries that point to a skill, note or variable that does not exist."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from ...hermes import envfile
from ...store import verdicts
from ...text import sentences
from ..reading import index_entry
from .finding import NOTE, TIDY, WARNING, Finding, Place
from .survey import Survey

_QUOTED = r"[`'\"“「]([a-z0-9][a-z0-9._-]{1,63})[`'\"”」]"
_HYPHENATED = r"([a-z0-9]+(?:[_-][a-z0-9]+)+)(?![\w:/-])"
_SKILL_WORD = r"(?:\b[Ss]kill\b|技能|スキル|навык)"
_SKILL = (
    rf"{_SKILL_WORD}(?::| named| called)? ?(?:{_QUOTED}|{_HYPHENATED})|{_QUOTED} ?{_SKILL_WORD}"
    rf"|(?i:\b(?:see|use|load|follow|run|in) (?:the )?){_HYPHENATED} skill\b|skill_view\((?:name=)?{_QUOTED}"
)
_VARIABLE = r"(?a)(\$\{?)?\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b(?!=|\*|_)"
_NOTE_NAME = r"hmem read ([\w./-]*\w)|memory://([\w./-]*\w)"
_NOTE_PATH = r"(?:(?<![\w$])[A-Za-z]:|(?<![\w$}])~?)[/\\](?:[^\s/\\]+[/\\]){0,30}?hmem[/\\]notes[/\\]\S+?\.md\b"


def check(survey: Survey) -> Iterator[Finding]:
    targets = _Targets(survey)
    yield from _index_entries(survey)
    for entry in survey.paragraphs:
        if not index_entry.parse(entry.text) and any(
            sign in entry.text.lower() for sign in ("_", "skill", "技能", "スキル", "навык", "hmem", ".md", "memory:")
        ):
            for span in (
                span for span in sentences.split(entry.text) if verdicts.key(span.text) not in survey.reading.marks
            ):
                for severity, message, remedy in dict.fromkeys(targets.missing(span.text)):
                    yield Finding("pointer", severity, message, remedy, [survey.place(entry, span.start, span.end)])


def _index_entries(survey: Survey) -> Iterator[Finding]:
    store = survey.store
    for source in survey.reading.sources.values():
        for found in filter(None, map(index_entry.parse, [*source.entries, source.index or ""])):
            here, leads_here = found.is_found_in(store), found.leads_into(store)
            if here and leads_here:
                continue
            remedy = "Run `hmem install --from OLD_HOME`, naming the old home or a copy of it."
            message = f"The notes that this entry names are not in {index_entry.folder(store)}."
            if here:
                message = (
                    f"This entry leads to {found.folder}, but this home's notes are in {index_entry.folder(store)}."
                )
                remedy = "`hmem tidy` mends the path."
            line = source.text.count("\n", 0, max(0, source.text.find(found.text))) + 1
            place = Place(survey.name(source.file.path), line, found.text)
            yield Finding("pointer", WARNING, message, remedy, [place], actions=TIDY if here else ())


class _Targets:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey

    def missing(self, sentence: str) -> Iterator[tuple[str, str, str]]:
        """The severity, message and remedy for each pointer in the sentence that leads nowhere."""
        for name in _names(_SKILL_WORD + "|skill_view", _SKILL, sentence):
            if name not in self.skills:
                yield WARNING, f"No skill named {name} is installed.", "Install or create it, or correct the entry."
        for name in self._missing_notes(sentence):
            yield WARNING, f"There is no note {name}.", "Find it with `hmem search`, and correct the entry."
        for dollar, name in re.findall(_VARIABLE, sentence) if "_" in sentence else ():
            ours = envfile.GENERATED.fullmatch(name) or re.search(r"(?:hermes|HERMES_HOME)\}?[/\\]\.env", sentence)
            credential = envfile.SECRET_NAME.search(name) or (dollar and ours)
            if (envfile.GENERATED.fullmatch(name) or credential) and not self._is_set(name):
                # Any other variable may belong to a program with an environment of its own.
                remedy = f"If Hermes needs it, run `hmem secret set {name}`."
                yield WARNING if ours else NOTE, f"{name} is set neither in the env file nor here.", remedy

    def _is_set(self, name: str) -> bool:
        credentials = self.survey.credentials
        return name in ("HERMES_HOME", *credentials.unsaved) or bool(
            credentials.variables.get(name) or os.environ.get(name)
        )

    def _missing_notes(self, sentence: str) -> Iterator[str]:
        for name in _names("hmem read|memory://", _NOTE_NAME, sentence):
            if name.casefold() not in self.survey.note_names and not name.isupper():
                yield name
        if ".md" in sentence:
            # The store's own folder comes first, as it may hold spaces.
            pattern = rf"{re.escape(str(self.survey.store.folder))}[/\\]\S+?\.md\b|{_NOTE_PATH}"
            for path in re.findall(pattern, sentence):
                if not os.path.exists(os.path.expanduser(path)):  # noqa: PTH110, PTH111 (these never raise)
                    yield path

    @cached_property
    def skills(self) -> set[str]:
        """Each installed skill, by its folder and by the name in its frontmatter."""
        home = self.survey.home
        external = home.config.get("skills.external_dirs", [])
        listed = external if isinstance(external, list) else [external]
        roots = [home.path / os.path.expanduser(os.path.expandvars(str(one))) for one in ("skills", *listed)]  # noqa: PTH111
        names = set()
        for file in (file for root in roots for depth in range(4) for file in root.glob("*/" * depth + "SKILL.md")):
            if file.is_file() and os.access(file, os.R_OK):
                with file.open(encoding="utf-8", errors="replace") as opened:
                    names.update(re.findall(r"(?m)^name: *[\"']?([\w.-]+)", opened.read(2048))[:1])
                names.add(file.parent.name)
        return names


def _names(sign: str, pattern: str, sentence: str) -> list[str]:
    """What the pattern's groups capture. The cheap `sign` spares most audits from compiling it."""
    matches = re.finditer(pattern, sentence) if re.search(sign, sentence) else ()
    return [next(filter(None, match.groups())) for match in matches]
