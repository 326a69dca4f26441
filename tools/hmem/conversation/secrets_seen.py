"""The secret values that have come up in one conversation, so that each is caught when repeated without a label.

They are held in this process only.
"""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from ..hermes.envfile import SHORTEST_KNOWN
from ..hermes.home import Home
from ..secrets import finder, values
from ..secrets.answers import Request, request_in
from ..secrets.finder import Secret
from ..secrets.known import Known
from ..store.credentials import Credentials

LONGEST_SCANNED = 100_000
"""Of a tool's output, which is never stored itself."""
LATEST = 3
"""So many messages back, a value is looked for whose label comes after it."""


class SecretsSeen:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._known = Known()
        self._answers: dict[str, list[Secret]] = {}
        """What was given when asked for, under the answer's text: a doubtful value counts nowhere else."""
        self._unanswered: Request | None = None
        self._latest: deque[str] = deque(maxlen=LATEST)
        self._scanned: set[int] = set()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._known.subjects)

    def hear(self, text: str, question: str = "") -> None:
        """`question` is the reply that `text` answers: "What is the password?" labels the bare word after it."""
        if (key := hash((text, question))) not in self._scanned:
            answer = self._answer(question, text.strip()) if question else []
            self._learn(key, [*finder.find(text), *answer, *finder.in_earlier(text, [*self._latest])])
            if text not in self._latest:
                self._latest.append(text)

    def glimpse(self, text: str) -> None:
        """For a tool's output. Code and samples are full of `password: test`, so a plain word does not count."""
        if (key := hash(text)) not in self._scanned:
            self._learn(key, [secret for secret in finder.find(text[:LONGEST_SCANNED]) if is_distinctive(secret)])

    def within(self, text: str) -> list[Secret]:
        """The sure values of this conversation that the text holds."""
        credentials = Credentials(self._home)
        with self._lock:
            found = finder.everywhere(text, (), self._known)
        return [secret for secret in found if not credentials.is_allowed(secret.value)]

    def mask(self, text: str) -> str:
        return self.mask_all([text])[0]

    def mask_all(self, texts: Iterable[str]) -> list[str]:
        credentials = Credentials(self._home)
        with self._lock:
            return [finder.substitute(text, credentials.find(text, self._given(text), self._known)) for text in texts]

    def _answer(self, question: str, text: str) -> list[Secret]:
        # After "hang on", the value may come a turn late.
        asked = request_in(question)
        request = asked or (None if "?" in question else self._unanswered)
        found = finder.in_answer(request, text) if request else []
        self._unanswered = asked._replace(direct=False) if asked and asked.direct and not found else None
        if found:
            self._answers[text] = found
        return found

    def _given(self, text: str) -> list[Secret]:
        indent = len(text) - len(text.lstrip())
        given = self._answers.get(text.strip(), ())
        return [replace(secret, start=secret.start + indent, end=secret.end + indent) for secret in given]

    def _learn(self, key: int, found: list[Secret]) -> None:
        with self._lock:
            for secret in found:
                if secret.sure and values.recurs(secret.value):
                    self._known.add(secret.value, secret.subject)
            self._scanned.add(key)


def is_distinctive(secret: Secret) -> bool:
    """Whether the value is unlikely to turn up as an ordinary word, name or number."""
    value = secret.value
    wordy = value.replace("_", "").isalpha() and values.shape(value) <= values.Shape.JOINED
    return len(value) >= SHORTEST_KNOWN and not wordy and not values.is_plain(value)
