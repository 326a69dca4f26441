"""Importing this package registers every rule."""

from . import budgets, fields, files, frontmatter, hermes, links, pack  # noqa: F401
