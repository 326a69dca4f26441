"""The commands that ask, on a real pseudo-terminal."""

import os
import select
import subprocess
import sys
import time

import pytest

from hmem.hermes import envfile
from hmem.hermes.home import Home

termios = pytest.importorskip("termios", reason="needs a POSIX terminal")


def converse(arguments, *exchanges):
    """Each exchange is a prompt to wait for, the keys to type, and whether typing is hidden there."""
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "hmem.cli", *arguments]
    child = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    screen, seen, deadline = b"", 0, time.monotonic() + 60

    def wait_until(done):
        nonlocal screen
        while select.select([ours], [], [], 0.02)[0] or not done():
            assert time.monotonic() < deadline, screen
            if select.select([ours], [], [], 0)[0]:
                screen += os.read(ours, 4096)

    try:
        for prompt, keys, hidden in exchanges:
            wait_until(lambda prompt=prompt, seen=seen: prompt.encode() in screen[seen:])
            # Switching echo off discards what was typed before.
            wait_until(lambda hidden=hidden: not (hidden and termios.tcgetattr(theirs)[3] & termios.ECHO))
            seen = len(screen)
            os.write(ours, keys.encode())
        wait_until(lambda: child.poll() is not None)
        wait_until(lambda: True)
    finally:
        child.kill()
        os.close(ours)
        os.close(theirs)
    return child.wait(), screen.decode()


def test_single_keys_walk_the_queue(hmem, monkeypatch):
    names = []
    for minute, text in enumerate(("Likes tea.", "Owns a boat.", "Port is 81.", "Cat is Miso.", "Desk is oak.")):
        monkeypatch.setenv("HMEM_NOW", f"2026-05-01T10:0{minute}:00")
        names.append(hmem("capture", "--text", text, "--json").json["id"])
    code, screen = converse(["review"], *(("[q]uit", key, True) for key in "arsq"))
    assert (code, "Cat is Miso." in screen, "Desk is oak." in screen) == (0, True, False)
    assert [item["id"] for item in hmem("review", "--json").json["items"]] == names[2:]
    changes = hmem("history", "--json").json["changes"][:2]
    assert [(change["kind"], "terminal" in change["by"]) for change in changes] == [("reject", True), ("approve", True)]


def test_approve_and_erase_ask_first(hmem):
    name = hmem("capture", "--text", "Likes green tea.", "--json").json["id"]
    code, screen = converse(["approve", name], ("Approve it?", "n\n", False))
    assert (code, "Likes green tea." in screen) == (1, True)
    assert converse(["approve", name], ("Approve it?", "y\n", False))[0] == 0
    assert hmem("status", "--json").json["tiers"]["record"]["entries"] == 1
    assert converse(["erase", name], ("for good?", "y\n", False))[0] == 0
    assert hmem("read", name).code == 1


def test_a_secret_is_typed_unseen(home):
    value = "pl4in ${X} 'quote'"
    typed = [(prompt, f"{value}\n", True) for prompt in ("Value of", "Repeat")]
    code, screen = converse(["secret", "set", "HMEM_NAS_VALUE"], *typed)
    assert (code, "pl4in" in screen) == (0, False)
    assert envfile.read(Home(home)) == {"HMEM_NAS_VALUE": value}


def test_a_candidate_is_edited_shown_again_and_approved(hmem, monkeypatch, tmp_path):
    (editor := tmp_path / "editor").write_text('#!/bin/sh\necho "Likes black tea." > "$1"\n')
    editor.chmod(0o700)
    monkeypatch.setenv("VISUAL", str(editor))
    name = hmem("capture", "--text", "Likes green tea.", "--json").json["id"]
    code, screen = converse(["review"], ("[q]uit", "e", True), ("[q]uit", "a", True))
    note = hmem("read", name, "--json").json
    assert (code, "Likes black tea." in screen, note["text"], note["status"]) == (
        0,
        True,
        "Likes black tea.",
        "approved",
    )


def test_forget_lists_and_asks(hmem):
    hmem("write", "Tea", "--text", "Likes green tea. Owns a boat.")
    code, screen = converse(["forget", "green"], ("for good?", "n\n", False))
    assert (code, "Likes green tea." in screen, "keeps: [erased] Owns a boat." in screen) == (1, True, True)
    assert converse(["forget", "green"], ("for good?", "y\n", False))[0] == 0
    assert hmem("read", "Tea", "--json").json["text"] == "[erased] Owns a boat."
