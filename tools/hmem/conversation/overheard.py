"""The secret values that have come up in one conversation, so that each is caught when repeated without a label.

They are held in this process only.
"""

from ..host.home import Home
from ..store.credentials import Credentials
from ..text import secrets, sentences
from ..text.secrets import Secret

LONGEST_SCANNED = 100_000
"""Of a tool's output, which is never stored itself."""


class Overheard:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._secrets: dict[str, Secret] = {}
        self._scanned: set[int] = set()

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
        # Replaced, not updated: Hermes calls us from several threads.
        self._secrets = self._secrets | {secret.value: secret for secret in found}
        self._scanned.add(key)

    def within(self, text: str) -> list[Secret]:
        present = [secret for value, secret in self._secrets.items() if value in text]
        return [secret for secret in present if secrets.mask(text, [secret.value]) != text]

    def mask(self, text: str) -> str:
        return Credentials(self._home).mask(secrets.mask(text, self._secrets))
