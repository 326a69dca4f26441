"""The pack's own files, and what installers should make of them."""

import shutil

from support.homes import REPO, files_under

SKILLS = REPO / "skills"
NAMES = sorted(folder.name for folder in SKILLS.iterdir() if folder.is_dir())


def page(path):
    """A page under skills/ as one line, so that a sentence is found wherever it wraps."""
    return " ".join((SKILLS / path).read_text("utf-8").split())


def copy_skills(home):
    shutil.copytree(SKILLS, home / "skills", dirs_exist_ok=True)


def differing(folder):
    """The skills that are missing from this folder, or not exact copies."""
    return [name for name in NAMES if files_under(folder / name) != files_under(SKILLS / name)]
