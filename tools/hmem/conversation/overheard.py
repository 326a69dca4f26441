"""The secret values that have come up in one conversation, so that each is caught when repeated without a label.

They are held in this process only.
"""

import threading
from collections.abc import Iterable

from ..host.envfile import SHORTEST_KNOWN
from ..host.home import Home
from ..store.credentials import Credentials
from ..text import secrets, sentences
from ..text.known import Known
from ..text.secrets import Secret
from ..text.values import Shape, shape

LONGEST_SCANNED = 100_000
"""Of a tool's output, which is never stored itself."""


class Overheard:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._secrets: dict[str, Secret] = {}
        self._scanned: set[int] = set()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._secrets)

    def hear(self, text: str, question: str = "") -> None:
        """`question` is the reply that `text` answers: "What is the password?" labels the bare word after it."""
        if (key := hash((text, question))) in self._scanned:
            return
        found = secrets.find(text)
        if len(text) < 200 and (asked := sentences.split(question[-300:])):
            label = asked[-1].text.rstrip("?？.。:：!")
            found += [secret for secret in secrets.find(f"{label}: {text}") if secret.start > len(label)]
        self._learn(key, found)

    def glimpse(self, text: str) -> None:
        """For a tool's output. Code and samples are full of `password: test`, so a plain word does not count."""
        if (key := hash(text)) not in self._scanned:
            self._learn(key, [secret for secret in secrets.find(text[:LONGEST_SCANNED]) if is_distinctive(secret)])

    def within(self, text: str) -> list[Secret]:
        with self._lock:
            present = [secret for value, secret in self._secrets.items() if value in text]
        return [secret for secret in present if secrets.mask(text, [secret.value]) != text]

    def mask(self, text: str) -> str:
        return self.mask_all([text])[0]

    def mask_all(self, texts: Iterable[str]) -> list[str]:
        with self._lock:
            values = list(self._secrets)
        known = Credentials(self._home)
        return [
            secrets.substitute(text, known.find(text, (), Known((value, "") for value in values))) for text in texts
        ]

    def _learn(self, key: int, found: list[Secret]) -> None:
        with self._lock:
            for secret in found:
                if secret.sure:
                    self._secrets.setdefault(secret.value, secret)
            self._scanned.add(key)


def is_distinctive(secret: Secret) -> bool:
    """Whether the value is unlikely to turn up as an ordinary word or number."""
    return len(secret.value) >= SHORTEST_KNOWN and shape(secret.value) > Shape.WORD
