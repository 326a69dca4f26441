"""The database of Hermes's holographic provider, opened read-only.

Holographic copies every `memory` add and ignores replaces and removes. A copy of a current entry is a note. A copy is
a `stale-copy` warning when a current entry rewords or contradicts it, or when history or a `.bak` file shows that it
was once an entry. Any other untagged fact is listed in a note, because a leftover cannot be told from a `fact_store`
add.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

from ..base.errors import BadInput
from ..base.files import expand_user
from ..hermes.home import Home
from ..store.note import Note
from .databases import rows
from .importing import Import

FILE_NAME = "memory_store.db"
LOW_TRUST = 0.4
TITLE_LENGTH = 60
QUERY = "SELECT fact_id, content, category, tags, trust_score, created_at FROM facts ORDER BY fact_id"


class HolographicFact(NamedTuple):
    id: int
    content: str
    category: str
    tags: str
    trust: float
    created: str

    @property
    def may_be_mirror(self) -> bool:
        """Whether it is filed the way that copies of `memory` adds are."""
        return self.category in ("general", "user_pref") and not self.tags


def database(home: Home) -> Path:
    """Where the plugin keeps this home's facts."""
    setting = str(home.config.get("plugins.hermes-memory-store.db_path", FILE_NAME))
    for spelling in ("$HERMES_HOME", "${HERMES_HOME}"):
        setting = setting.replace(spelling, str(home.path))
    return home.path / expand_user(setting)


def read(path: Path) -> list[HolographicFact]:
    if not path.is_file():
        raise BadInput(f"There is no holographic database at {path}.")
    try:
        return [
            # Feedback adds up in floating point: two downvotes and two upvotes must give 0.4 again.
            HolographicFact(
                number, str(content).strip(), category or "", tags or "", round(trust or 0, 6), created or ""
            )
            for number, content, category, tags, trust, created in rows(path, QUERY, "holographic")
        ]
    except TypeError as error:
        raise BadInput(f"{path} cannot be read as holographic's database: {error}.") from None


def bring(job: Import, path: Path) -> None:
    """Import each fact as an unreviewed note. `path` is the database, or the Hermes home that has it."""
    for fact in job.progress(read(database(Home(path.absolute())) if path.is_dir() else path)):
        item = f"fact {fact.id}"
        if fact.trust < LOW_TRUST:
            job.skip(item, f"its trust is {fact.trust:.2f}, under {LOW_TRUST}")
            continue
        text = job.mask(fact.content)
        note = Note.new(
            "",
            " ".join(text.split())[:TITLE_LENGTH].strip() or item,
            fact.content,
            source="holographic",
            id="holographic-" + hashlib.sha256(f"{fact.id} {text}".encode()).hexdigest()[:12],
            scope=job.viewer.audience,
            category=fact.category or None,
            tags=[tag.strip() for tag in job.mask(fact.tags).split(",") if tag.strip()] or None,
            trust=fact.trust,
            **({"created": f"{fact.created.replace(' ', 'T')}+00:00"} if fact.created else {}),
        )
        job.add(item, note, "holographic")
