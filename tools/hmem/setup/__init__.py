"""Installing the pack, checking on it, and moving it to another home."""
