"""The pack's block and index templates, and the filling of their {{placeholders}}."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..base import pack
from ..base.decoding import read_text
from ..base.errors import BadInput, Refused
from ..hermes.memory_files import SEPARATOR
from ..store.credentials import WAY_OUT, Credentials
from ..store.folder import Store
from ..store.kinds import REVIEWED_TIERS
from ..store.note import Note
from ..store.scope import Viewer
from . import review

PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
INDEX = "index"
LEFT_OUT = "-"
"""The value that drops a placeholder's line."""


@dataclass(frozen=True)
class Template:
    name: str
    note: Note

    @property
    def placeholders(self) -> list[str]:
        return list(dict.fromkeys(PLACEHOLDER.findall(self.note.text)))

    @property
    def limit(self) -> int:
        return int(self.note.get("limit"))

    def filled(self, values: Mapping[str, str]) -> str:
        """In one pass, so that braces in a value stay text."""
        lines = self.note.text.split("\n")
        kept = [line for line in lines if all(values[key].strip() != LEFT_OUT for key in PLACEHOLDER.findall(line))]
        return PLACEHOLDER.sub(lambda match: values[match[1]].strip(), "\n".join(kept))

    def matches(self, text: str) -> bool:
        """Whether the text is this template with some values filled in."""
        return bool(re.fullmatch(".+".join(map(re.escape, PLACEHOLDER.split(self.note.text)[::2])), text))

    def checked(self, values: Mapping[str, str]) -> str:
        """The filled text, if it is complete and fits."""
        if unknown := values.keys() - set(self.placeholders):
            raise BadInput(f"{self.name} has no placeholder {min(unknown)!r}; it has {', '.join(self.placeholders)}.")
        if unfilled := [key for key in self.placeholders if values.get(key, "").strip() in ("", f"{{{{{key}}}}}")]:
            raise Refused(
                f"{self.name} has unfilled placeholders: {', '.join(unfilled)}. Add --set NAME=VALUE for each."
            )
        if not (text := self.filled(values)).strip():
            raise Refused(f"Every line of {self.name} was left out, so there is nothing to store.")
        if len(text) > self.limit:
            raise Refused(
                f"Filled in, {self.name} is {len(text):,} characters; its limit is {self.limit:,}. Nothing was cut or "
                "stored. Put the details in a block of their own with `hmem capture --tier reference`."
            )
        return text


def available() -> dict[str, Template]:
    """Task notes are templates too, but have no tier that is reviewed; `hmem task new` fills those."""
    notes = {path.stem: Note.parse(path.name, read_text(path)) for path in sorted(pack.TEMPLATES.glob("*.md"))}
    return {name: Template(name, note) for name, note in notes.items() if note.get("tier") in (INDEX, *REVIEWED_TIERS)}


def load(name: str) -> Template:
    templates = available()
    if (found := templates.get(name.removesuffix(".md"))) is None:
        raise BadInput(f"There is no template {name!r}. Choose from {', '.join(templates)}.")
    return found


def capture(store: Store, viewer: Viewer, template: Template, values: Mapping[str, str], label: str | None) -> Note:
    text = template.checked(values)
    if not (label := label or template.note.get("label")):
        raise BadInput(f"Each {template.name} needs a name of its own. Add --label.")
    return review.capture(store, viewer, text, tier=template.note.tier, label=label, source=f"template {template.name}")


def index_call(store: Store, template: Template, values: Mapping[str, str]) -> dict[str, str]:
    """The arguments for Hermes's `memory` tool, which is how an entry gets into its files."""
    text = template.checked(values)
    if Credentials(store.home).sure(text):
        raise Refused(f"The entry holds a secret value. {WAY_OUT}")
    if SEPARATOR in text:
        raise Refused("A line that holds only § would split the entry in two. Take it out.")
    return {"action": "add", "target": template.note.get("target"), "content": text}
