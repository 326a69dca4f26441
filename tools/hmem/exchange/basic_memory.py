"""Basic Memory's projects. Their Markdown files are the truth; its settings say where they are."""

from pathlib import Path

from ..base.decoding import MIB, read_text
from ..base.errors import BadInput
from ..base.files import expand_user
from . import databases, notes
from .importing import Import

SETTINGS, DATABASE = "config.json", "memory.db"
UNWRITTEN = """
    SELECT project.name, file_path FROM note_content JOIN project ON project.id = project_id
    WHERE file_write_status != 'synced'
"""


def bring(job: Import, path: Path) -> None:
    """`path` is one project's folder, Basic Memory's settings folder, or its Hermes plugin's basic-memory.json."""
    if path.name == DATABASE or (path / DATABASE).is_file() or (path.is_dir() and _projects(path / SETTINGS)):
        path = (path if path.is_dir() else path.parent) / SETTINGS
    if path.suffix != ".json" or path.is_dir():
        notes.bring(job, path)
        return
    if not (projects := _projects(path)):
        raise BadInput(f"{path} names no Basic Memory project. Give a project's folder, such as ~/basic-memory.")
    for name, folder in projects.items():
        if not folder or not folder.is_dir():
            job.skip(f"project {name}", "it has no folder on this machine; download a cloud project first")
            continue
        before = len(job.skipped)
        notes.bring(job, folder)
        for skipped in job.skipped[before:]:
            skipped["item"] = f"{name}/{skipped['item']}"
    _name_unwritten(job, path.with_name(DATABASE))


def _projects(file: Path) -> dict[str, Path | None]:
    settings = databases.mapping(read_text(file, MIB)) if file.is_file() else {}
    listed = settings.get("projects")
    if file.name == "basic-memory.json" and settings:
        listed = {settings.get("project", "hermes-memory"): settings.get("project_path", "~/hermes-memory")}
    folders: dict[str, Path | None] = {}
    for name, entry in listed.items() if isinstance(listed, dict) else ():
        # Older releases hold the path alone.
        given = (entry.get("local_sync_path") or entry.get("path")) if isinstance(entry, dict) else entry
        folders[name] = file.parent / expand_user(given) if given and isinstance(given, str) else None
    return folders


def _name_unwritten(job: Import, database: Path) -> None:
    """Basic Memory accepts a note into its database first, and writes the file afterwards."""
    try:
        if any(databases.rows(database, "SELECT 1 FROM sqlite_master WHERE name = 'note_content'", "Basic Memory")):
            for project, name in databases.rows(database, UNWRITTEN, "Basic Memory"):
                job.skip(f"{project}/{name}", "its latest text is only in memory.db; start Basic Memory to write it")
    except BadInput as error:
        job.warnings.append(f"{error} The Markdown files were imported without it.")
