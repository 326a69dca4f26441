"""Installing the pack, and showing what it does."""
