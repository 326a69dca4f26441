"""Forwards to provider.tools."""

from ..provider.tools import PATIENCE, READ_LIMIT, WORKSPACE, WRITING, run

__all__ = ["PATIENCE", "READ_LIMIT", "WORKSPACE", "WRITING", "run"]
