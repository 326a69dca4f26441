"""A bare repository, and machines and people who share a project through it."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.hermes import require_git
from support.homes import run_hmem


def git(repository, *arguments, given=b""):
    require_git()
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-C", repository, *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


class Remote:
    def __init__(self, path, branch="main"):
        self.path = path
        if not path.exists():
            path.mkdir(parents=True)
            git(path, "init", "--bare", f"--initial-branch={branch}", "--template=")
        self.branch = f"refs/heads/{branch}"

    @property
    def commits(self):
        return git(self.path, "rev-list", "--all").split()

    @property
    def files(self):
        names = (
            git(self.path, "ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0")[:-1] if self.commits else []
        )
        return {name: git(self.path, "cat-file", "blob", f"HEAD:{name}").decode() for name in names}

    @property
    def objects(self):
        """All that it has ever been sent."""
        return git(self.path, "cat-file", "--batch-all-objects", "--batch").decode(errors="replace")

    def commit(self, files, mode="100644"):
        """What somebody with plain git might push; None deletes."""
        stream = f"commit {self.branch}\ncommitter Test <test@example.org> 0 +0000\ndata 0\n".encode()
        stream += f"from {self.branch}^0\n".encode() if self.commits else b""
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = f"D {name}\n" if data is None else f"M {mode} inline {name}\ndata {len(data)}\n"
            stream += entry.encode() + (data or b"") + b"\n" * (data is not None)
        git(self.path, "fast-import", "--quiet", given=stream)


@dataclass
class Machine:
    """A Hermes home with the project `team`."""

    home: Path

    @classmethod
    def joining(cls, home, remote):
        (home / "memories").mkdir(parents=True, exist_ok=True)
        assert run_hmem("--home", home, "projects", "add", "team", "--remote", remote.path).code == 0
        return cls(home)

    @property
    def folder(self):
        return self.home / "hmem" / "projects" / "team" / "notes"

    @property
    def notes(self):
        """Each file's text, less the candidates."""
        files = {path.relative_to(self.folder).as_posix(): path for path in self.folder.rglob("*") if path.is_file()}
        return {name: path.read_text("utf-8") for name, path in files.items() if not name.startswith("review/")}

    def save(self, name, text):
        """As an editor would."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def run(self, *arguments, code=0):
        result = run_hmem("--home", self.home, *arguments, "--project", "team", "--json")
        assert result.code == code, result.output
        return result.json

    def sync(self, *arguments, code=0):
        return self.run("sync", *arguments, code=code)["projects"][0]

    def queue(self):
        return self.run("review")["items"]

    def catch_up(self):
        """Sync, and approve all that waits."""
        report = self.sync()
        for item in self.queue():
            self.run("approve", item["id"], "--yes")
        return report
