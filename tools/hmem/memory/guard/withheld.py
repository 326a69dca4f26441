"""The values that were pasted or refused, until the user says in the chat what each is. Only this process has them."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ...hermes.home import Home
from ...secrets.finder import Secret
from ...store import verdicts
from ...store.credentials import Credentials

MOST = 50
_BY_HOME: defaultdict[Path, dict[str, "Withheld"]] = defaultdict(dict)


@dataclass(frozen=True)
class Withheld:
    name: str
    """The variable that would hold it."""
    secret: Secret
    after: str
    """The words before it, by which a person knows which is meant."""
    audience: str

    @property
    def id(self) -> str:
        """What the model names to say that it is no secret."""
        return "s" + verdicts.key(self.secret.value)[:3]


def hold(home: Home, audience: str, text: str, secret: Secret) -> Withheld:
    held, credentials = _BY_HOME[home.path], Credentials(home)
    name = next((one.name for one in held.values() if one.secret.value == secret.value), "")
    credentials.unsaved = {one.name: one.secret.value for one in held.values()}
    name = name or credentials.name(secret)
    held.pop(name, None)
    held[name] = Withheld(name, secret, credentials.mask(text[: secret.start], unattended=True)[-40:].strip(), audience)
    for oldest in list(held)[:-MOST]:
        del held[oldest]
    return held[name]


def listed(home: Home) -> list[Withheld]:
    """The latest first."""
    return list(_BY_HOME[home.path].values())[::-1]


def release(home: Home, name: str) -> None:
    _BY_HOME[home.path].pop(name, None)
