"""Taking secret values out of text: into the env file by name, or masked for good."""

import itertools
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..host import envfile
from ..host.home import Home
from ..text import secrets
from ..text.secrets import Secret

# Hermes blocks an entry in which curl or wget meets a variable named with one of these.
ALARMING = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|API")
AFTERCARE = "Restart Hermes to load the new variables, and rotate any secret that sat in a prompt."


class Credentials:
    """Names are handed out at once, and reach the env file on `save`."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.unsaved: dict[str, str] = {}
        self._subjects: dict[str, str] = {}

    @cached_property
    def variables(self) -> dict[str, str]:
        return envfile.read(self.home)

    @cached_property
    def _known(self) -> dict[str, str]:
        return envfile.secret_values(self.variables)

    @property
    def known_values(self) -> list[str]:
        """The secret values in the env file."""
        return list(self._known)

    def learn(self, texts: Iterable[str]) -> None:
        """Note the values in these texts, so that each is caught wherever else it stands without a label."""
        for text in texts:
            for secret in secrets.find(text):
                if envfile.is_telltale(secret.value):
                    self._subjects.setdefault(secret.value, secret.subject)

    def find(self, text: str) -> list[Secret]:
        """What looks like a secret, and every value known to be one."""
        found = secrets.find(text)
        labelled = {secret.value: secret.subject for secret in found if _tells_nearby(secret.value)}
        for value, subject in (self._known | self._subjects | labelled).items():
            found += (Secret(start, start + len(value), value, subject) for start in _places(text, value))
        apart: list[Secret] = []
        for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
            if not apart or secret.start >= apart[-1].end:
                apart.append(secret)
        return apart

    def mask(self, text: str) -> str:
        for secret in reversed(self.find(text)):
            text = text[: secret.start] + secrets.MASK + text[secret.end :]
        return text

    def mask_all(self, texts: Sequence[str]) -> list[str]:
        """Each text masked, a value that is labelled in one of them being caught in all."""
        suspect = {text for text in dict.fromkeys(texts) if secrets.find(text)}
        self.learn(suspect)
        values = [*self._known, *self._subjects]
        return [
            self.mask(text) if text in suspect or any(value in text for value in values) else text for text in texts
        ]

    def name(self, secret: Secret) -> str:
        """Ours, even if the file has the value already: Hermes hides many other names from the agent's terminal."""
        taken = self.variables | self.unsaved
        for name, value in taken.items():
            if value == secret.value and envfile.GENERATED.fullmatch(name):
                return name
        words = [word for word in re.findall(r"[A-Z0-9]+", secret.subject.upper()) if not ALARMING.search(word)]
        subject = "_".join(words[:3]) or "LOGIN"
        names = (f"HMEM_{subject}{f'_{count}' if count > 1 else ''}_VALUE" for count in itertools.count(1))
        name = next(name for name in names if name not in taken)
        self.unsaved[name] = secret.value
        return name

    def replace(self, text: str) -> str:
        """The text with `$NAME` in place of each value."""
        named = [(secret, self.name(secret)) for secret in self.find(text)]
        for secret, name in reversed(named):
            rest = text[secret.end :]
            text = text[: secret.start] + (f"${{{name}}}" if re.match(r"(?a)\w", rest) else f"${name}") + rest
        return text

    def save(self) -> list[str]:
        """Write the new variables, and return their names."""
        names = list(self.unsaved)
        if names:
            envfile.store(self.home, self.unsaved)
            self.variables.update(self.unsaved)
            self._known.update(envfile.secret_values(self.unsaved))
            self.unsaved = {}
        return names


def _tells_nearby(value: str) -> bool:
    """A PIN is too short to look for everywhere, but not within the text that calls it one. A year always is."""
    pin = len(value) >= 4 and not value.isalpha() and not re.fullmatch(r"(?:19|20)\d\d", value)
    return pin or envfile.is_telltale(value)


def _places(text: str, value: str) -> Iterator[int]:
    """A word is not found inside a longer word, nor a number inside a longer number."""
    kin = string.digits if value.isdecimal() else string.ascii_letters if value.isalpha() else ""
    end = 0
    while (start := text.find(value, end)) >= 0:
        end = start + len(value)
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        if value.isdecimal():  # as in a date or an address
            before, after = before.rstrip(".:-"), after.lstrip(".:-")
        if not any(char in kin for char in before[-1:] + after[:1]):
            yield start
