"""What this copy of hmem carries: its version, and the pack's skills and templates."""

import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# Hermes installs this folder alone as the plugin, so `tools/bundle.py` keeps a copy of both inside it.
SKILLS = PACKAGE / "pack" / "skills"
TEMPLATES = PACKAGE / "pack" / "templates"


def version(plugin: Path = PACKAGE) -> str:
    manifest = plugin / "plugin.yaml"
    text = manifest.read_text("utf-8", "replace") if manifest.is_file() else ""
    return named[1] if (named := re.search(r"(?m)^version: *[\"']?([\w.+-]+)", text)) else "unknown"
