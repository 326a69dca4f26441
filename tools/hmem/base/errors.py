"""Failures that a user can act on. Each message names the cause and a way out."""


class HmemError(Exception):
    """Base of the failures that are shown without a traceback."""

    exit_code = 2


class Refused(HmemError):
    """The request was understood and declined; nothing changed."""

    exit_code = 1


class BadInput(HmemError):
    """Wrong usage, or input that cannot be read."""


class OverLimit(BadInput):
    """YAML that nests or expands past a stated limit."""


def explain(error: Exception) -> str:
    """The message, with the file's name if the operating system gave one."""
    if not isinstance(error, OSError):
        return str(error)
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause
