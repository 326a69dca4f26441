"""Text that comes from elsewhere or is shared: imports, other tools' stores and sync."""
