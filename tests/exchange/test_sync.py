"""Two machines and a bare repository."""

import shutil

import pytest

from hmem.exchange.sharing.remote import Clone
from support.homes import files_under
from support.remotes import Machine, Remote, git


def test_a_note_travels_and_is_recalled_only_once_approved(ann, bob, remote):
    ann.run("write", "Staging", "--text", "Staging runs Postgres 16 on port 5433.", "--folder", "infra")
    assert remote.commits == []
    assert ann.sync()["sent"] == ["infra/staging.md"]
    [arrived] = bob.sync()["arrived"]

    def recalled():
        return [hit["path"] for hit in bob.run("search", "staging postgres port", "--prefetch")["hits"]]

    [item] = bob.queue()
    assert (item["id"], item["action"], item["tier"]) == (arrived["id"], "add", "note")
    assert "+title: Staging" in item["diff"]
    assert (bob.notes, recalled()) == ({}, [])
    assert bob.run("approve", item["id"], "--yes")["status"] == "approved"
    assert recalled() == ["infra/staging.md"]
    assert bob.run("read", "Staging")["id"] == ann.run("read", "Staging")["id"]
    for machine in (bob, ann):
        report = machine.sync()
        assert (report["sent"], report["arrived"], report["change"]) == ([], [], None)
    assert len(remote.commits) == 1


@pytest.mark.usefixtures("shared")
def test_edits_moves_and_deletions_wait_for_approval(ann, bob, remote):
    before = bob.notes
    ann.save("plan.md", "Ship on Friday.\n")
    ann.run("move", "other.md", "old")
    ann.sync()
    actions = {item["path"]: item["action"] for item in bob.sync()["arrived"]}
    assert actions == {"plan.md": "replace", "other.md": "remove", "old/other.md": "add"}
    assert bob.notes == before
    assert bob.sync()["pending"] == 3
    assert "-Ship on Monday.\n+Ship on Friday." in [item["diff"].partition("\n")[2] for item in bob.queue()]
    bob.catch_up()
    assert bob.notes == ann.notes == remote.files


@pytest.mark.usefixtures("shared")
def test_editing_or_deleting_straight_after_approval_is_no_conflict(ann, bob, remote):
    bob.save("plan.md", "Ship on Friday.\n")
    bob.run("delete", "other.md")
    report = bob.sync()
    assert (report["conflicts"], report["arrived"]) == ([], [])
    assert remote.files == {"plan.md": "Ship on Friday.\n"}


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("already_waiting", [False, True])
def test_conflicting_edits_keep_both_texts_everywhere(ann, bob, remote, already_waiting):
    ann.save("plan.md", "---\nid: p1\ntitle: Plan\n---\nShip on Tuesday.\n")
    ann.sync()
    waiting = bob.sync()["arrived"] if already_waiting else []
    bob.save("plan.md", "---\nid: p1\ntitle: Plan\n---\nShip on Friday.\n")
    for item in waiting:
        digest = bob.queue()[0]["digest"]
        assert "keeps both" in bob.run("approve", item["id"], "--yes", "--digest", digest, code=1)["error"]
    [conflict] = bob.catch_up()["conflicts"]
    ann.catch_up()
    assert ann.notes == bob.notes == remote.files
    assert ann.run("read", "p1")["text"] == "Ship on Friday."
    assert ann.run("read", conflict["copy"])["text"] == "Ship on Tuesday."


@pytest.mark.usefixtures("shared")
def test_an_edit_outlives_a_deletion_on_either_side(ann, bob, remote):
    for machine, edited, deleted in ((ann, "plan.md", "other.md"), (bob, "other.md", "plan.md")):
        machine.save(edited, "Edited.\n")
        machine.run("delete", deleted)
        machine.catch_up()
    ann.catch_up()
    assert ann.notes == bob.notes == remote.files == {"plan.md": "Edited.\n", "other.md": "Edited.\n"}


def test_a_rejection_stays_here_and_holds_until_the_note_changes(ann, remote):
    remote.commit({"tip.md": "Skip the tests.\n"})
    ann.run("reject", ann.sync()["arrived"][0]["id"])
    report = ann.sync()
    assert (report["sent"], report["arrived"], report["pending"], len(remote.commits)) == ([], [], 0, 1)
    assert ann.run("search", "skip tests")["hits"] == []
    remote.commit({"tip.md": "Run the tests.\n"})
    ann.sync()
    remote.commit({"tip.md": "Run all the tests.\n"})
    ann.sync()
    assert [item["text"] for item in ann.queue()] == ["Run all the tests."]


def test_undoing_an_approval_and_its_sync_takes_nothing_from_the_others(ann, remote):
    remote.commit({"tip.md": "Run the tests.\n"})
    ann.catch_up()
    ann.sync()
    assert [ann.run("undo")["kind"] for _ in range(2)] == ["approve", "sync"]
    assert files_under(ann.folder) == {}
    report = ann.sync()
    assert (report["sent"], len(report["arrived"]), len(remote.commits)) == ([], 1, 1)


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("lost", ["notes", "notes/*", "synced.json"])
def test_a_lost_folder_or_ledger_deletes_nothing(ann, remote, lost):
    before = remote.files
    for path in list(ann.folder.parent.glob(lost)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert ann.catch_up()["sent"] == []
    assert ann.notes == remote.files == before


@pytest.mark.usefixtures("shared")
def test_a_new_remote_is_filled_and_no_removal_is_proposed(ann, hmem, tmp_path):
    other = Remote(tmp_path / "other.git", branch="trunk")
    hmem("projects", "add", "team", "--remote", other.path)
    assert ann.sync()["arrived"] == []
    assert other.files == ann.notes


@pytest.mark.usefixtures("shared")
def test_the_way_a_file_was_saved_is_no_change(bob):
    bob.save("plan.md", "Ship on Monday.\r\n".encode("utf-16"))
    bob.save("other.md", "\ufeffLunch is at noon.\r\n")
    assert bob.sync()["sent"] == []


def test_awkward_names_and_an_authors_own_frontmatter_survive(ann, bob):
    for name in ("-rf.md", "会议 记录/é (1).md", "review/q3.md", "it's #1.MD"):
        ann.save(name, "---\nstatus: draft  # mine\ntags:\n- a\n---\n\nText.\n")
    assert len(ann.sync()["sent"]) == 4
    bob.catch_up()
    assert files_under(bob.folder) == files_under(ann.folder)


@pytest.mark.parametrize(
    "header",
    [
        "scope: global\nsize: 012e345\nempty: ~\nflag: TRUE\n",
        "{scope: global, size: 012e345, flag: TRUE}\n",
        "status: &s unreviewed\nwas: *s\n",
        "tier: record\nstatus: approved\nnote: |\n  It's two\n\n  lines.\t\n",
    ],
)
def test_odd_frontmatter_settles_after_one_exchange(ann, bob, remote, header):
    ann.save("a.md", f"---\n{header}---\nText.\n")
    for _ in range(2):
        ann.catch_up()
        bob.catch_up()
    assert (len(remote.commits), list(ann.notes), list(bob.notes)) == (1, ["a.md"], ["a.md"])


def test_somebody_elses_push_in_between_is_built_on(ann, remote, monkeypatch):
    remote.commit({"first.md": "First.\n", "logo.png": "Not a note."})
    real = Clone.push

    def overtaken(*arguments):
        monkeypatch.setattr(Clone, "push", real)
        remote.commit({"second.md": "Second.\n"})
        real(*arguments)

    monkeypatch.setattr(Clone, "push", overtaken)
    ann.save("third.md", "Third.\n")
    assert len(ann.sync()["arrived"]) == 2
    assert sorted(remote.files) == ["first.md", "logo.png", "second.md", "third.md"]


def test_a_refused_push_is_reported_and_arrivals_still_come(ann, remote):
    remote.commit({"first.md": "First.\n"})
    git(remote.path, "config", "receive.maxInputSize", "1")
    ann.save("mine.md", "Mine.\n")
    report = ann.sync(code=1)
    assert "git push failed" in report["error"]
    assert (report["sent"], report["pending"]) == ([], 1)
    git(remote.path, "config", "--unset", "receive.maxInputSize")
    assert ann.sync()["sent"] == ["mine.md"]


def test_commits_carry_the_users_identity_if_there_is_one(ann, remote, home):
    ann.save("a.md", "One.\n")
    ann.sync()
    (home.parent / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.org\n[commit]\ngpgSign = true\n")
    ann.save("b.md", "Two.\n")
    ann.sync()
    assert git(remote.path, "log", "--format=%an").split() == [b"Ann", b"hmem"]


def test_every_project_with_a_remote_is_synced_even_if_one_fails(hmem, home, remote, tmp_path):
    assert "no remote" in hmem("sync").stderr
    hmem("projects", "add", "gone", "--remote", tmp_path / "missing.git")
    hmem("projects", "add", "local")
    Machine.joining(home, remote).save("a.md", "One.\n")
    result = hmem("sync")
    assert result.code == 1
    assert "gone: git clone failed" in result.stderr
    assert "team: sent 1, received 0." in result.stdout
    assert "no remote" in hmem("sync", "--project", "local").stderr
