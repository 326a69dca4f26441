"""Where the pack's skills and templates are: inside the wheel, or in the checkout."""

from pathlib import Path
from typing import Literal

from .errors import Refused

PACKAGE = Path(__file__).resolve().parents[1]


def folder(name: Literal["skills", "templates"]) -> Path:
    if (bundled := PACKAGE / "pack" / name).is_dir():
        return bundled
    checkout = PACKAGE.parents[1]
    if PACKAGE.parent.name == "tools" and (checkout / name).is_dir():
        return checkout / name
    raise Refused(f"This copy of hmem came without its {name}. Install it from the URL or folder you cloned.")
