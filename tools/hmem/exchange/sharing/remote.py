"""The git command. It works on a temporary bare clone, so nothing is ever checked out and a kill leaves no lock."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...base.errors import Refused
from ...base.shell import has_terminal

PATIENCE = 300
"""Seconds for one git command, where nobody is there to interrupt it."""
OPTIONS = (
    "protocol.ext.allow=never",
    "init.defaultBranch=main",
    "user.useConfigOnly=true",
    "gc.auto=0",
    "clone.defaultRemoteName=origin",
)
# Set inside a git hook, these would point our commands at somebody's own repository.
OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


class GitFailed(Refused):
    pass


class GitEntry(NamedTuple):
    id: str
    size: int
    is_file: bool
    """False for a symlink or a submodule."""


@dataclass
class Clone:
    folder: Path
    branch: str = ""
    tip: str | None = None
    """None while the remote is empty."""

    def entries(self) -> dict[str, GitEntry]:
        listing = self._git("ls-tree", "-r", "-l", "-z", self.tip) if self.tip else b""
        entries = {}
        for line in listing.decode("utf-8", "surrogateescape").split("\0")[:-1]:
            facts, path = line.split("\t", 1)
            mode, _, name, size = facts.split()
            entries[path] = GitEntry(name, int(size) if size.isdecimal() else 0, mode.startswith("100"))
        return entries

    def contents(self, entries: Sequence[GitEntry]) -> Iterator[bytes]:
        data = self._git("cat-file", "--batch", given="".join(f"{entry.id}\n" for entry in entries).encode())
        end = -1
        for entry in entries:
            start = data.index(b"\n", end + 1) + 1
            end = start + entry.size
            yield data[start:end]

    def push(self, files: Mapping[str, bytes | None], message: str) -> None:
        """One commit on top of the tip; None deletes. It is never forced, so it fails if somebody else was first."""
        stream = [f"commit refs/hmem/outgoing\ncommitter {self._committer()}\n".encode(), _data(message.encode())]
        stream += [f"from {self.tip}\n".encode()] if self.tip else []
        for path, content in files.items():
            name = b'"%s"' % path.encode().replace(b"\\", b"\\\\").replace(b'"', b'\\"')
            stream.append(b"D %s\n" % name if content is None else b"M 100644 inline %s\n%s" % (name, _data(content)))
        self._git("fast-import", "--quiet", given=b"".join(stream))
        self._git("push", "--quiet", "origin", f"refs/hmem/outgoing:{self.branch}")

    def find_branch(self) -> None:
        """The remote's default branch or, if that has no commit, the one that has."""
        lines = self._git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads").splitlines()
        tips = dict(os.fsdecode(line).split(" ") for line in lines)
        default = os.fsdecode(self._git("symbolic-ref", "HEAD")).strip()
        self.branch = next((name for name in (default, "refs/heads/main", *tips) if name in tips), default)
        self.tip = tips.get(self.branch)

    def _committer(self) -> str:
        try:
            return self._git("var", "GIT_COMMITTER_IDENT").decode("utf-8", "replace").strip()
        except GitFailed:
            return f"hmem <hmem@localhost> {int(time.time())} +0000"

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        return _run(*arguments, repository=self.folder, given=given)


@contextlib.contextmanager
def cloned(address: str, parent: Path) -> Iterator[Clone]:
    """The remote's latest commit. Hold the sync lock: what a killed sync left in `parent` is removed."""
    for leftover in parent.glob("clone-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="clone-", dir=parent, ignore_cleanup_errors=True) as folder:
        options = ("--bare", "--depth=1", "--no-local", "--no-single-branch", "--no-tags", "--template=")
        _run("clone", "--quiet", *options, "--", address, folder)
        clone = Clone(Path(folder))
        clone.find_branch()
        yield clone


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _run(*arguments: str, repository: Path | None = None, given: bytes = b"") -> bytes:
    if not (git := shutil.which("git")):
        raise Refused("Syncing needs the git command, which is not on the PATH. Install git.")
    attended = has_terminal()
    variables = {name: value for name, value in os.environ.items() if name not in OTHER_REPOSITORY}
    options = [word for option in OPTIONS for word in ("-c", option)]
    options += [f"--git-dir={repository}"] if repository else []
    try:
        done = subprocess.run(
            [git, *options, *arguments],
            input=given,
            capture_output=True,
            env=variables if attended else variables | NO_PROMPT,
            # ssh asks on the controlling terminal, which a new session does not have.
            start_new_session=not attended,
            timeout=None if attended else PATIENCE,
        )
    except subprocess.TimeoutExpired:
        raise Refused(f"git {arguments[0]} took over {PATIENCE} seconds. Try it in a terminal.") from None
    if done.returncode:
        lines = [line for line in done.stderr.decode("utf-8", "replace").splitlines() if not line.startswith("hint:")]
        raise GitFailed(f"git {arguments[0]} failed: {' '.join(' '.join(lines).split())[:600]}")
    return done.stdout
