"""Bytes to text, however an editor saved them."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from .errors import BadInput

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
CODE_PAGES = ["cp1252", "cp1251", "cp1250", "gb18030", "big5", "cp932", "cp949", "mac_roman"]
WESTERN = frozenset("§°±²³µ·½×€£©®–—‘’‚“”„…•«»¿¡ºª\xa0ÀÁÂÃÄÅÇÈÉÊÍÎÑÓÔÕÖØÚÜßàáâãäåæçèéêëìíîïñòóôõöøùúûüœ")


@dataclass(frozen=True)
class Decoded:
    raw: str
    """Encodes back to the very same bytes: the mark, line ends and stray bytes are all still there."""
    encoding: str

    @property
    def text(self) -> str:
        """What a clean UTF-8 file with Unix line ends would hold."""
        text = self.raw.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")
        return text if text.isascii() else text.translate(STRAY_BYTES)

    @property
    def data(self) -> bytes:
        return self.raw.encode(self.encoding, "surrogateescape")


# A byte that strays into UTF-8 text was nearly always appended by a Windows program.
STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0x100)}


def decode(data: bytes) -> Decoded:
    for encoding in (*_wide_encodings(data), "utf-8"):
        if found := _exactly(data, encoding):
            return found
    escaped = Decoded(data.decode("utf-8", "surrogateescape"), "utf-8")
    strays = sum(0xDC80 <= ord(char) <= 0xDCFF for char in escaped.raw)
    if sum(not char.isascii() for char in escaped.raw) >= 2 * strays:
        return escaped
    return _exactly(data, _code_page(data)) or escaped


def _exactly(data: bytes, encoding: str) -> Decoded | None:
    try:
        found = Decoded(data.decode(encoding), encoding)
    except UnicodeError:
        return None
    return found if encoding == "utf-8" or found.data == data else None


def _wide_encodings(data: bytes) -> list[str]:
    if marked := [encoding for mark, encoding in MARKS if data.startswith(mark)]:
        return marked
    if data.startswith(b"---"):  # a note keeps its frontmatter, however many NULs were pasted below it
        return []
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(data[:4096]) // 20):
        return ["utf-16-le" if odd > even else "utf-16-be"]
    return []


def _code_page(data: bytes) -> str:
    # Detection is unreliable on Latin text with only a few accents, which is the usual case.
    accents = [char for char in data.decode("cp1252", "replace") if not char.isascii()]
    if WESTERN.issuperset(accents) and len(accents) < len(data) / 4:
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=CODE_PAGES).best()
    return best.encoding if best else "cp1252"


def read_bytes(path: Path, limit: int) -> bytes:
    """Refuses an oversize file, or a pipe or device, without reading it."""
    size = path.stat().st_size
    if not path.is_file():
        raise BadInput(f"{path} is not a regular file.")
    if size > limit:
        raise BadInput(f"{path} is {size:,} bytes; the limit is {limit // MIB} MiB. Split it into smaller files.")
    return path.read_bytes()


def read_text(path: Path, limit: int = 10 * MIB) -> str:
    return decode(read_bytes(path, limit)).text
