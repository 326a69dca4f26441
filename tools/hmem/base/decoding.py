"""Bytes to text: UTF-8, or a Unicode form that starts with its mark. Nothing is guessed."""

import codecs
import contextlib
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from .errors import BadInput

Parsed = TypeVar("Parsed")
_SETTLED_NS = 20_000_000
"""A file changed again within one tick of the clock would keep its times, so a fresher one is read each time."""
MIB = 1024 * 1024
BOM = "\ufeff"
NOT_UTF8 = re.compile("[\ud800-\udfff]")
"""What Python makes of an argument or a file's name that it cannot decode."""
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


@dataclass(frozen=True)
class Decoded:
    raw: str
    """Encodes back to the very same bytes: the mark, line ends and stray bytes are all still there."""
    encoding: str

    @property
    def text(self) -> str:
        """What a clean UTF-8 file with Unix line ends would hold."""
        text = self.raw.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")
        return text.translate(STRAY_BYTES) if not text.isascii() and NOT_UTF8.search(text) else text

    @property
    def data(self) -> bytes:
        return self.raw.encode(self.encoding, "surrogateescape")


# History may hold bytes that strayed into UTF-8 text. They are shown as the release that recorded them read them.
STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0x100)}


def decode(
    data: bytes, source: str = "The text", remedy: str = "Save it as UTF-8.", encoding: str | None = None
) -> Decoded:
    """Raises BadInput, naming the source and the line, unless the bytes are text in `encoding` or by their mark."""
    encoding = encoding or _marked(data)
    try:
        raw = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        cause = f"line {line} holds the byte 0x{data[error.start]:02X}"
        raise BadInput(f"{source} is not {encoding.upper()}: {cause}. {remedy}") from None
    # Such a file is often valid UTF-8 as well, and would be read as nonsense.
    if "\0" in raw[: raw.find("\n") + 2 if "\n" in raw else None]:
        cause = "line 1 holds a NUL, as UTF-16 without a byte order mark does"
        raise BadInput(f"{source} is not {encoding.upper()}: {cause}. {remedy}")
    return Decoded(raw, encoding)


def verbatim(data: bytes, encoding: str | None = None) -> Decoded:
    """For history, which must give back any file to the byte, readable or not."""
    with contextlib.suppress(UnicodeError):
        encoding = encoding or _marked(data)
        if (found := Decoded(data.decode(encoding), encoding)).data == data:
            return found
    return Decoded(data.decode("utf-8", "surrogateescape"), "utf-8")


def _marked(data: bytes) -> str:
    return next((encoding for mark, encoding in MARKS if data.startswith(mark)), "utf-8")


def read_bytes(path: Path, limit: int) -> bytes:
    """Refuses an oversize file, or a pipe or device, without reading it."""
    size = path.stat().st_size
    if not path.is_file():
        raise BadInput(f"{path} is not a regular file.")
    if size > limit:
        raise BadInput(f"{path} is {size:,} bytes; the limit is {limit // MIB} MiB. Split it into smaller files.")
    return path.read_bytes()


def read_text(path: Path, limit: int = 10 * MIB) -> str:
    return decode(read_bytes(path, limit), str(path)).text


def read_lines(path: Path) -> Iterator[str]:
    """For a file of any size."""
    with path.open("rb") as file:
        encoding = _marked(file.read(4))
    try:
        with path.open(encoding=encoding) as lines:
            yield from (line.removeprefix(BOM) for line in lines)
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not {encoding.upper()}. Save it as UTF-8.") from None


def read_setting_file(path: Path, parse: Callable[[Path], Parsed]) -> Parsed:
    """What `parse` makes of a file that every turn needs several times. It is read again only once it has changed."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return parse(path)
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    if abs(time.time_ns() - changed) < _SETTLED_NS:
        return parse(path)
    parsed: Parsed = _read_once(path, parse, (status.st_ino, status.st_size, status.st_mtime_ns, changed))
    return parsed


@lru_cache(maxsize=32)
def _read_once(path: Path, parse: Callable[[Path], Any], _stamp: tuple[int, ...]) -> Any:
    return parse(path)
