"""A workspace follows its repository, and a search can be widened to the caller's other ones."""

import shutil

import pytest

from support.hermes import run
from support.homes import workspace_of

FACT = "The staging database is on port 5433."


def git(folder, *arguments):
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.test", *arguments, cwd=folder, check=True)


@pytest.fixture
def shop(repository, hmem, monkeypatch):
    git(folder := repository("shop"), "commit", "--allow-empty", "-m", "First")
    monkeypatch.chdir(folder)
    hmem("remember", FACT)
    return folder


@pytest.fixture
def found_in(hmem, monkeypatch):
    def find(folder):
        monkeypatch.chdir(folder)
        return [hit["text"] for hit in hmem("search", "staging database", "--json").json["hits"]] == [FACT]

    return find


def test_a_moved_repository_keeps_its_notes_and_its_old_place_does_not(shop, found_in, repository, agent):
    assert found_in(moved := shop.rename(shop.with_name("moved")))
    assert FACT in agent().recall("Which port is the staging database on?")
    assert not found_in(repository("shop"))
    assert found_in(moved.rename(shop.with_name("again")))


def test_a_clone_of_the_folder_reads_its_notes(shop, found_in):
    git(shop.parent, "clone", "shop", "copy")
    assert found_in(shop.with_name("copy"))


@pytest.mark.parametrize(
    ("origin", "same"),
    [("git@example.test:Team/shop.git", True), ("ssh://git@example.test:22/team/shop", True),
     ("https://example.test/rival/shop", False)],
)  # fmt: skip
@pytest.mark.parametrize("removed", [True, False])
def test_a_clone_goes_by_its_origin_and_a_fork_is_another_workspace(shop, found_in, home, origin, same, removed):
    git(shop, "remote", "add", "origin", "https://me:Zq81mmvPa4xe@example.test/team/shop.git")
    assert found_in(shop)
    git(clone := shutil.copytree(shop, shop.with_name("clone")), "remote", "set-url", "origin", origin)
    if removed:
        shop.rename(shop.with_name("gone"))
    assert found_in(clone) == same
    assert "Zq81" not in (home / "hmem/workspaces.json").read_text()


@pytest.mark.parametrize("damage", ["", "[1]", '[{"ids": []}]'])
def test_a_scope_stored_by_path_opens_whatever_became_of_the_record(shop, found_in, home, damage):
    assert f"workspace:{workspace_of(shop)}" in next((home / "hmem/notes").rglob("*.md")).read_text()
    (home / "hmem/workspaces.json").write_text(damage)
    assert found_in(shop)
    assert found_in(shop.rename(shop.with_name("moved")))


def test_an_empty_search_names_the_callers_other_workspaces_and_no_one_elses(
    shop, hmem, agent, repository, monkeypatch
):
    guest = {"platform": "telegram", "user_id": "2"}
    agent(**guest).tool("remember", text="The guest's staging cabin is by the lake.")
    monkeypatch.chdir(repository("blog"))
    assert f"{workspace_of(shop)}: add --everywhere" in hmem("search", "staging").stdout
    assert [hit["text"] for hit in hmem("search", "staging", "--everywhere", "--json").json["hits"]] == [FACT]
    assert agent().tool("search", query="staging")["elsewhere"] == [workspace_of(shop)]
    assert [hit["text"] for hit in agent().tool("search", query="staging", everywhere="true")["hits"]] == [FACT]
    assert agent().tool("search", query="cabin") == agent(**guest).tool("search", query="5433") == {"hits": []}
    assert agent(**guest).tool("search", query="5433", everywhere=True) == {"hits": []}
