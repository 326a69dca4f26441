"""hmem projects."""

from pathlib import Path
from typing import Any

import click

from ..notes.operations import Notebook
from ..store import projects
from .common import Call, home_option, json_option, standard


@click.group("projects", invoke_without_command=True)
@home_option
@json_option
@click.pass_context
def commands(context: click.Context, /, **options: Any) -> None:
    """List, add and remove named stores. Other commands take one as --project.

    \b
    Example:
      hmem projects
      hmem projects add team --remote git@example.org:team/notes.git
    """
    context.find_root().ensure_object(dict).update({name: value for name, value in options.items() if value})
    if context.invoked_subcommand is None:
        context.invoke(list_)


@commands.command("list")
@standard
def list_(call: Call) -> None:
    """Show each project's name, folder and remote.

    \b
    Example:
      hmem projects list --json
    """
    rows = Notebook(call.store, call.viewer).projects()
    width = max(len(row["name"]) for row in rows)
    lines = [
        f"{row['name']:<{width}}  {row['path']}" + (f"  syncs with {row['remote']}" if row["remote"] else "")
        for row in rows
    ]
    call.show({"projects": rows}, "\n".join(lines))


@commands.command()
@click.argument("name")
@click.option("--path", type=click.Path(path_type=Path), metavar="DIR", help="A Markdown folder to use as it is.")
@click.option("--remote", metavar="URL", help="The git remote for `hmem sync`.")
@standard
def add(call: Call, name: str, path: Path | None, remote: str | None) -> None:
    """Add a project, or give one another remote. Nothing is synced yet.

    \b
    Example:
      hmem projects add research --path ~/basic-memory
    """
    call.require_owner()
    project = projects.add(call.store, name, path, remote)
    hint = f" `hmem sync --project {project.name}` shares it." if project.remote else ""
    call.show(_facts(project), f"The project {project.name} is at {project.path}.{hint}")


@commands.command()
@click.argument("name")
@standard
def remove(call: Call, name: str) -> None:
    """Take a project off the list. Its notes are kept.

    \b
    Example:
      hmem projects remove research
    """
    call.require_owner()
    project = projects.remove(call.store, name)
    call.show(_facts(project), f"Removed the project {project.name}. Its notes are still at {project.path}.")


def _facts(project: projects.Project) -> dict[str, str]:
    return {"name": project.name, "id": project.id, "path": str(project.path)}
