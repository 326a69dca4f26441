"""Importing this package registers every rule."""

from . import budgets, fields, files, frontmatter, hermes, links, loading, pack, scripts  # noqa: F401
