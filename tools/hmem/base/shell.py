"""Commands for a user to paste, in which their own text stays text."""

import shlex


def shell_word(value: object) -> str:
    """Quoted for a POSIX shell, which Hermes's terminal is on Windows too (Git Bash)."""
    return shlex.quote(str(value))
