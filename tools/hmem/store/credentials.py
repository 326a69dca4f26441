"""Taking secret values out of text: into the env file by name, or masked for good."""

import contextlib
import hashlib
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from ..base.errors import HmemError, Refused
from ..hermes import envfile
from ..hermes.home import Home
from ..secrets import finder, values
from ..secrets.answers import request_in
from ..secrets.finder import Secret
from ..secrets.known import Known

Shown = TypeVar("Shown")
# Hermes blocks an entry in which curl or wget meets a variable named with one of these.
ALARMING = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|API")
AFTERCARE = "Restart Hermes to load the new variables, and rotate any secret that sat in a prompt."
WAY_OUT = (
    "Write $NAME in its place. The user stores the value, or says that it is no secret, with `/hmem secret` in a chat, "
    "or with `hmem secret set NAME` or `hmem secret allow TEXT`."
)
ALLOWED = "not-secret"
"""A folder in the store with one file for each value that is no secret, so that each is undone on its own."""


class Credentials:
    """The finder, with what one home knows. Names are handed out at once, and reach the env file on `save`."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.unsaved: dict[str, str] = {}
        self._learnt = Known()
        self._declared: set[str] = set()
        self._counts: defaultdict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))

    @cached_property
    def variables(self) -> dict[str, str]:
        return envfile.read(self.home)

    @cached_property
    def _known(self) -> Known:
        return Known(envfile.secret_values(self.variables, envfile.declared(self.home)).items())

    @cached_property
    def _names(self) -> dict[str, str]:
        """For each value, the first of our variables that has it."""
        return {value: name for name, value in reversed(self.variables.items()) if envfile.GENERATED.fullmatch(name)}

    @cached_property
    def _allowed(self) -> set[str]:
        return {path.name for path in (self.home.ours / ALLOWED).glob("*")}

    @property
    def known_values(self) -> list[str]:
        """The secret values in the env file."""
        return [value for value in self._known.subjects if not self.is_allowed(value)]

    def learn(self, texts: Iterable[str]) -> None:
        """Note the sure values in these texts, so that each is caught wherever else it stands without a label."""
        self._note(secret for text in texts for secret in finder.find(text))

    def _note(self, found: Iterable[Secret]) -> None:
        for secret in found:
            if secret.sure and envfile.is_telltale(secret.value):
                self._learnt.add(secret.value, secret.subject)

    def declare(self, value: str, subject: str = "") -> dict[str, bytes | None]:
        """Take the value for a sure secret. Put the result in `change.wanted`: it withdraws an earlier `allow`."""
        self._learnt.add(value, subject)
        self._declared.add(value)
        withdrawn = self._allowed & {_mark(value)}
        self._allowed.difference_update(withdrawn)
        return {f"state/{ALLOWED}/{mark}": None for mark in withdrawn}

    def allow(self, value: str) -> dict[str, bytes | None]:
        """Take the value for no secret. Put the result in `change.wanted`, and it holds for the whole home."""
        self._allowed.add(_mark(value))
        return {f"state/{ALLOWED}/{_mark(value)}": b"This file is named after the hash of a text that is no secret.\n"}

    def meant_by(self, text: str) -> set[str]:
        """The values that someone calls no secret by giving one, its sentence, or the name of our variable."""
        if envfile.GENERATED.fullmatch(name := text.strip("${}")):
            if not self.variables.get(name):
                raise Refused(f"{name} is not set in {self.home.env_path}.")
            return {self.variables[name]}
        # A refused sentence, handed back unread, must not clear a real key.
        if known := next((one for one in self.known_in(text) if one.value != text), None):
            raise Refused(f"The text holds the value of {known.subject}. If that is no secret, give the value alone.")
        return {secret.value for secret in self.find(text)} or {text}

    def is_allowed(self, value: str) -> bool:
        return bool(self._allowed) and _mark(value) in self._allowed

    def find(self, text: str, heard: Iterable[Secret] = (), *known: Known) -> list[Secret]:
        """The secrets of both grades. A conversation adds what it has `heard` in this text, and what it knows."""
        return self._spread(text, [*finder.find(text), *heard], *known)

    def _spread(self, text: str, found: list[Secret], *known: Known) -> list[Secret]:
        found = [secret for secret in found if not self.is_allowed(secret.value)]
        every = finder.everywhere(text, found, self._known, self._learnt, *known)
        return [secret for secret in every if not self.is_allowed(secret.value)]

    def sure(self, text: str) -> list[Secret]:
        """The secrets for which a text may be refused or changed."""
        return [secret for secret in self.find(text) if secret.sure]

    def mask(self, text: str, *, unattended: bool = False) -> str:
        """A copy made `unattended` loses the doubtful values too, as nobody is there to ask."""
        return finder.substitute(text, self.find(text) if unattended else self.sure(text))

    def masked(self, value: Shown) -> Shown:
        return cast(Shown, _with_each_text(value, self.mask))

    def mask_all(self, texts: Sequence[str], cleared: int = 0) -> list[str]:
        """An unattended copy of a conversation: a value that one turn labels, or asks for, is caught in all.

        The first texts may have been `cleared` before. They are searched only for what is known by now.
        """
        found = [finder.find(text) if at >= cleared else [] for at, text in enumerate(texts)]
        for at, (question, answer) in enumerate(itertools.pairwise(texts), 1):
            # Who spoke is not known here, so only a short text is taken for an answer.
            if at >= cleared and len(answer) < 200 and (request := request_in(question)) and request.direct:
                found[at] += finder.in_answer(request, answer)
        later = (finder.in_earlier(texts[at], texts[max(0, at - 3) : at]) for at in range(cleared, len(texts)))
        self._note(itertools.chain(*found, *later))
        return [finder.substitute(text, self._spread(text, own)) for text, own in zip(texts, found, strict=True)]

    def knows(self, text: str) -> bool:
        """Whether the text holds a known value. Far quicker than `find`."""
        return bool(self.known_in(text))

    def known_in(self, text: str) -> list[Secret]:
        """Only the known values. The subject of one from the env file is its variable's name."""
        return [one for one in finder.everywhere(text, (), self._known, self._learnt) if not self.is_allowed(one.value)]

    def name(self, secret: Secret) -> str:
        """Ours, even if the file has the value already: Hermes hides many other names from the agent's terminal."""
        if name := self._names.get(secret.value):
            return name
        words = [word for word in re.findall(r"[A-Z0-9]+", secret.subject.upper()) if not ALARMING.search(word)]
        subject = "_".join(words[:3]) or "LOGIN"
        names = (f"HMEM_{subject}{f'_{count}' if count > 1 else ''}_VALUE" for count in self._counts[subject])
        name = next(name for name in names if name not in self.variables and name not in self.unsaved)
        self.unsaved[name], self._names[secret.value] = secret.value, name
        return name

    def replace(self, text: str) -> str:
        """The text with `$NAME` in place of each sure value."""
        return finder.substitute(text, self.sure(text), lambda secret: variable_in(text, secret, self.name(secret)))

    def save(self) -> list[str]:
        """Write the new variables, and return their names."""
        names = list(self.unsaved)
        if names:
            declared = [name for name, value in self.unsaved.items() if value in self._declared]
            envfile.store(self.home, self.unsaved, declare=declared)
            self.variables.update(self.unsaved)
            for value, name in envfile.secret_values(self.unsaved).items():
                self._known.add(value, name)
            self.unsaved = {}
        return names

    def false_alarms(self) -> dict[str, str]:
        """Our variables whose text is an ordinary word, a path or a name, each with that text."""
        ours = {name: text for name, text in self.variables.items() if envfile.GENERATED.fullmatch(name)}
        given = envfile.declared(self.home)
        return {
            name: text
            for name, text in ours.items()
            if name not in given and values.is_plain(text) and not self.is_allowed(text)
        }


def shown_in(home: Home | None, value: Shown) -> Shown:
    """For a door: whatever is about to be shown, with each text in it masked, even if the env file cannot be read."""
    with contextlib.suppress(HmemError, OSError):
        if home:
            return Credentials(home).masked(value)
    return cast(Shown, _with_each_text(value, finder.mask))


def _with_each_text(value: Any, edit: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_each_text(item, edit) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_each_text(item, edit) for item in value]
    return edit(value) if isinstance(value, str) else value


def variable_in(text: str, secret: Secret, name: str) -> str:
    """The variable as it must be written in the secret's place."""
    return f"${{{name}}}" if re.match(r"(?a)\w", text[secret.end : secret.end + 1]) else f"${name}"


def _mark(value: str) -> str:
    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()[:24]
