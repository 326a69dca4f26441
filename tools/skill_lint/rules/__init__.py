"""Importing this package registers every rule."""

from . import budgets, fields, files, frontmatter, hermes, links

__all__ = ["budgets", "fields", "files", "frontmatter", "hermes", "links"]
