"""Forwards to reading.source."""

from ..reading.source import Source, cleaned_backups, load

__all__ = ["Source", "cleaned_backups", "load"]
