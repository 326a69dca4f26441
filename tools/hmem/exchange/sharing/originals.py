"""A note that arrives has its secrets masked here. What goes back must carry its author's text, never our mask."""

from dataclasses import dataclass, field

from ...base.errors import Refused
from ...secrets import finder
from ...secrets.finder import MASK, Secret
from ...store.note import Note

REASON = f"it holds {MASK} where the remote has other text. Write that line without it, and sync again"


@dataclass
class Originals:
    lines: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """For each path on the remote, each line that has a mask here, and what it stands for each time it occurs."""
    masked: set[str] = field(default_factory=set)
    """The paths in which a mask is ours."""

    def mask(self, path: str, text: str, found: list[Secret]) -> str:
        result = finder.substitute(text, found)
        if MASK in result:
            # A value may span lines, so its line breaks are hidden while the two texts are paired.
            joined = finder.substitute(text.replace("\0", " "), found, lambda one: one.value.replace("\n", "\0"))
            for ours, theirs in zip(result.split("\n"), joined.split("\n"), strict=True):
                if MASK in ours:
                    original = theirs.replace("\0", "\n")
                    self.lines.setdefault(path, {}).setdefault(ours.strip(), []).append(original)
        if found:
            self.masked.add(path)
        return result

    def restored(self, note: Note, source: str, *, shared: bool) -> str:
        """The file to send. `source` is its path on the remote; `shared`, whether any of it came from there."""
        own = {line: list(originals) for line, originals in self.lines.get(source, {}).items()}
        lines = note.render().split("\n")
        for at, line in enumerate(lines):
            if MASK in line:
                # Of several lines that look alike here, there is no telling which one went.
                alike = [other.strip() for other in lines[at:]].count(line.strip())
                if (originals := own.get(line.strip())) and (len(originals) == alike or len(set(originals)) == 1):
                    lines[at] = originals.pop(0) if len(originals) > 1 else originals[0]
                elif shared:
                    raise Refused(REASON)
        return "\n".join(lines)

    def source_of(self, note: Note, leaving: list[str]) -> str:
        """Where a note stood on the remote, if it has been moved here: among the paths that are `leaving`."""
        lines = {line.strip() for line in note.render().split("\n") if MASK in line}
        return next((path for path in leaving if lines & self.lines.get(path, {}).keys()), note.path)
