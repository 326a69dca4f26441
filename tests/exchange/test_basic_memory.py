"""Notes go both ways between hmem and the real Basic Memory."""

import json
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from support.homes import files_under, holders, run_hmem
from support.peers import basic_memory_environment, run_tool

SECRET = "Tall-Heron-4471"
OURS = """- [decision] Queue jobs in Redis #infra (cheapest)
- [风险] 周五不要部署
- depends_on [[Cache Layer]]
- "reviewed by" [[Ann]] (in May)
"""
SCRIPT = """
import asyncio, json, pathlib, sys
import basic_memory.mcp.tools
from basic_memory.mcp.server import mcp
from fastmcp import Client

async def main():
    async with Client(mcp) as client:
        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        await call("write_note", title="Auth", directory="specs", content="- [fact] Sessions last 12 hours")
        body = "- [decision] Use REST for billing #api (simplest)\\n- depends_on [[Auth]]"
        await call("write_note", title="API Design v2", directory="specs", content=body, metadata={"owner": "Ann"})
        await call("create_memory_project", project_name="work", project_path=str(pathlib.Path.home() / "work"))
        await call("write_note", title="NAS", directory="kit", content=sys.argv[1], project="work")
        for _ in range(100):  # it indexes files that it finds in the background
            context = json.loads(await call("build_context", url="memory://ideas/job-queue", output_format="json"))
            related = [item for result in context["results"] for item in result["related_results"]]
            if any(item["type"] == "entity" for item in related):
                break
            await asyncio.sleep(0.2)
    pathlib.Path("result.json").write_text(json.dumps(context["results"]))

asyncio.run(main())
"""


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """Basic Memory has opened a folder with two notes of ours, and has written three of its own."""
    user = tmp_path_factory.mktemp("basic-memory")
    (home := user / "hermes").mkdir()
    run_hmem("--home", home, "projects", "add", "kb", "--path", user / "basic-memory")
    for title, text in {"Job Queue": OURS, "Cache Layer": "Redis 7."}.items():
        assert (
            run_hmem("--home", home, "write", title, "--text", text, "--folder", "ideas", "--project", "kb").code == 0
        )
    quiet = {"NO_PROMOS": "1", "AUTO_UPDATE": "false", "SEMANTIC_SEARCH_ENABLED": "false"}
    variables = {f"BASIC_MEMORY_{name}": value for name, value in quiet.items()}
    seen = run_tool(basic_memory_environment(), SCRIPT, user, f"The NAS password is {SECRET}.", **variables)
    return SimpleNamespace(user=user, seen=seen, folder=user / "basic-memory", settings=user / ".basic-memory")


def check_graph(hmem, *project):
    note = hmem("read", "memory://main/specs/api-design-v2", "--json", *project).json
    assert note["observations"] == [
        {"category": "decision", "text": "Use REST for billing #api", "tags": ["api"], "context": "simplest"}
    ]
    assert "specs/Auth.md" in hmem("context", "API Design v2", "--json", *project).stdout
    assert hmem("search", "how long do sessions last", "--json", *project).json["hits"][0]["title"] == "Auth"


@pytest.mark.host
def test_a_note_of_ours_opens_in_it_with_its_observations_and_relations(real):
    [result] = real.seen
    assert result["primary_result"]["title"] == "Job Queue"
    observations = {item["category"]: item["content"] for item in result["observations"]}
    assert observations == {"decision": "Queue jobs in Redis #infra", "风险": "周五不要部署"}
    relations = [item for item in result["related_results"] if item["type"] == "relation"]
    links = {item["relation_type"]: (item["to_name"], item["to_entity"]) for item in relations}
    assert links == {"depends_on": ("Cache Layer", "Cache Layer"), "reviewed by": ("Ann", None)}


@pytest.mark.host
def test_its_folder_opens_unchanged_as_a_project(real, hmem):
    before = files_under(real.folder)
    assert hmem("projects", "add", "kb", "--path", real.folder).code == 0
    check_graph(hmem, "--project", "kb")
    assert len(hmem("recent", "--project", "kb", "--json").json["notes"]) == 4
    assert files_under(real.folder) == before


@pytest.mark.host
def test_all_its_projects_are_imported_once(real, hmem, home):
    before = files_under(real.user)
    first = hmem("import", "basic-memory", real.settings, "--json").json
    assert (first["imported"], first["skipped"]) == (5, [])
    check_graph(hmem)
    assert holders(home, "owner: Ann")
    assert not holders(home, SECRET)
    for source, known in ((real.settings / "memory.db", 5), (real.folder, 4)):
        again = hmem("import", "basic-memory", source, "--json").json
        assert (again["imported"], [item["reason"] for item in again["skipped"]]) == (0, ["already imported"] * known)
    assert files_under(real.user) == before


@pytest.mark.host
def test_a_note_that_it_has_not_yet_written_out_is_named(real, hmem, tmp_path):
    settings = shutil.copytree(real.settings, tmp_path / "settings")
    with closing(sqlite3.connect(settings / "memory.db")) as database, database:
        database.execute("UPDATE note_content SET file_write_status = 'pending' WHERE file_path = 'kit/NAS.md'")
    [skipped] = hmem("import", "basic-memory", settings, "--json").json["skipped"]
    assert skipped["item"] == "work/kit/NAS.md"


def test_older_settings_the_plugins_settings_and_cloud_projects(hmem, tmp_path):
    for name in ("old", "plugin"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.md").write_text(f"From the {name} folder.")
    (tmp_path / "old" / "logo.png").write_bytes(b"\x89PNG")
    projects = {"old": str(tmp_path / "old"), "team": {"path": "", "mode": "cloud"}}
    (tmp_path / "config.json").write_text(json.dumps({"projects": projects}), "utf-16")
    result = hmem("import", "basic-memory", tmp_path, "--json").json
    assert (result["imported"], [item["item"] for item in result["skipped"]]) == (1, ["old/logo.png", "project team"])
    (plugin := tmp_path / "basic-memory.json").write_text(json.dumps({"project_path": str(tmp_path / "plugin")}))
    assert hmem("import", "basic-memory", plugin, "--json").json["imported"] == 1
    plugin.write_text("{")
    result = hmem("import", "basic-memory", plugin)
    assert (result.code, "names no Basic Memory project" in result.stderr) == (2, True)
