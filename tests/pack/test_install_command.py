"""hmem install and uninstall keep the pack's skills current, and never touch the user's work."""

import codecs
import shutil

import pytest

from hmem.base import pack
from hmem.setup import skills
from support.homes import files_under
from support.pack import NAMES, SKILLS, copy_skills, differing

AUDIT = "memory-audit"


def statuses(run):
    assert run.code == 0, run.output
    return {skill["name"]: skill["status"] for skill in run.json["skills"]}


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A copy of the pack's skills that stands in for them, and can be changed into a later release."""
    copy_skills(tmp_path)
    monkeypatch.setattr(pack, "SKILLS", tmp_path / "skills")
    return tmp_path / "skills"


def test_install_copies_every_skill_and_a_second_run_changes_nothing(hmem, home):
    assert statuses(hmem("install", "--json")) == dict.fromkeys(NAMES, "installed")
    assert differing(home / "skills") == []
    stamps = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    assert statuses(hmem("install", "--json")) == dict.fromkeys(NAMES, "current")
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == stamps


def test_an_untouched_skill_follows_the_pack(hmem, home, release):
    hmem("install")
    (release / AUDIT / "SKILL.md").write_text("A later version.")
    (release / AUDIT / "references" / "move-by-hand.md").rename(release / AUDIT / "references" / "limits.md")
    shutil.rmtree(release / "memory-discipline")
    found = statuses(hmem("install", "--json"))
    assert (found[AUDIT], found["memory-discipline"]) == ("updated", "removed")
    assert files_under(home / "skills") == files_under(release)
    assert set(statuses(hmem("uninstall", "--json")).values()) == {"removed"}


@pytest.mark.parametrize("file", ["SKILL.md", "references/move-by-hand.md", "references/mine.md", ".notes"])
def test_an_edited_skill_survives_update_and_removal(hmem, home, release, file):
    hmem("install")
    (home / "skills" / AUDIT / file).write_text("My own words.")
    mine = files_under(home / "skills" / AUDIT)
    (release / AUDIT / "SKILL.md").write_text("A later version.")
    assert f"{AUDIT}: it has been edited" in hmem("install").stdout
    assert statuses(hmem("uninstall", "--json")) == dict.fromkeys(NAMES, "removed") | {AUDIT: "kept"}
    assert [folder.name for folder in (home / "skills").iterdir()] == [AUDIT]
    assert files_under(home / "skills" / AUDIT) == mine


def test_resaving_with_windows_line_endings_is_no_edit(hmem, home):
    hmem("install")
    file = home / "skills" / AUDIT / "SKILL.md"
    file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    assert statuses(hmem("install", "--json"))[AUDIT] == "current"


@pytest.mark.parametrize("place", [AUDIT, f"productivity/{AUDIT}"])
def test_a_skill_of_the_same_name_is_neither_replaced_nor_doubled(hmem, home, place):
    (home / "skills" / place).mkdir(parents=True)
    (home / "skills" / place / "SKILL.md").write_text("Somebody else's.")
    assert statuses(hmem("install", "--json"))[AUDIT] == "kept"
    hmem("uninstall")
    assert files_under(home / "skills") == {f"{place}/SKILL.md": b"Somebody else's."}


def test_copies_from_another_installer_are_left_to_it(hmem, home):
    copy_skills(home)
    assert statuses(hmem("install", "--json")) == dict.fromkeys(NAMES, "current")
    assert statuses(hmem("uninstall", "--json")) == dict.fromkeys(NAMES, "kept")
    assert differing(home / "skills") == []


def test_nothing_is_written_or_removed_through_a_link(hmem, home, release, tmp_path):
    hmem("install")
    checkout = shutil.move(home / "skills" / AUDIT, tmp_path / "checkout")
    (home / "skills" / AUDIT).symlink_to(checkout, target_is_directory=True)
    (release / AUDIT / "SKILL.md").write_text("A later version.")
    assert statuses(hmem("install", "--json"))[AUDIT] == "kept"
    assert statuses(hmem("uninstall", "--json"))[AUDIT] == "kept"
    assert files_under(checkout) == files_under(SKILLS / AUDIT)


def test_an_install_that_was_cut_short_is_finished_by_the_next(hmem, home, monkeypatch):
    write = skills.write_atomic

    def fill_the_disk(path, *rest):
        if path.name == "SKILL.md":
            raise OSError(28, "No space left on device", str(path))
        write(path, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(skills, "write_atomic", fill_the_disk)
        failed = hmem("install")
    assert (failed.code, "No space left" in failed.stderr) == (2, True)
    assert hmem("install").code == 0
    assert differing(home / "skills") == []


@pytest.mark.parametrize("damage", ["{", "[]", '{"memory-audit": 1}'])
def test_with_a_damaged_receipt_nothing_is_removed(hmem, home, damage):
    hmem("install")
    (home / "hmem" / "installed-skills.json").write_text(damage)
    assert "hmem did not install it" in hmem("uninstall").stdout
    assert differing(home / "skills") == []


def test_uninstall_leaves_memory_and_an_unused_home_alone(hmem, home, case):
    case("nearly-full")
    before = files_under(home)
    assert statuses(hmem("uninstall", "--json")) == {}
    assert files_under(home) == before
    hmem("install")
    hmem("uninstall")
    assert before.items() <= files_under(home).items()


def test_status_names_copied_skills_of_another_release(hmem, home):
    copy_skills(home)
    assert hmem("status", "--json").json["warnings"] == []
    page = home / "skills" / AUDIT / "SKILL.md"
    page.write_text(page.read_text("utf-8") + "A line of my own.\n", "utf-8")
    assert hmem("status", "--json").json["warnings"] == []

    page.write_text(page.read_text("utf-8").replace(pack.version(), "1.1.0"), "utf-8")
    (home / "skills" / "tasks" / "loop-start").mkdir(parents=True)
    (home / "skills" / "tasks" / "loop-start" / "SKILL.md").write_text("---\nname: loop-start\n---\n")
    (warning,) = hmem("status", "--json").json["warnings"]
    assert f"are not of version {pack.version()}: loop-start, {AUDIT}." in warning


def test_an_install_says_what_it_switches_on(hmem):
    guard, conversations = "The guard is on", "Conversations are kept in"
    said = [hmem("install", *options).stdout for options in ([], ["--guard"], ["--provider"])]
    assert [(guard in text, conversations in text) for text in said] == [(False, False), (True, False), (True, True)]
