"""A linter for Markdown skills."""
