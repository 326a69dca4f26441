"""Importing this package registers every rule."""

from . import budgets, claude, fields, files, frontmatter, hermes, links, pack  # noqa: F401
