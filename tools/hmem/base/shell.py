"""The user's shell: commands to paste, in which their own text stays text, and whether anybody is there."""

import re
import shlex
import sys

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def shell_word(value: object) -> str:
    """Quoted for a POSIX shell, which Hermes's terminal is on Windows too (Git Bash)."""
    return shlex.quote(str(value))


def printable(text: str) -> str:
    """Stored text without the control characters that would drive a terminal."""
    return CONTROL.sub("\ufffd", text)


def has_terminal() -> bool:
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # NUL passes for a terminal there; only a console has a mode.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True
