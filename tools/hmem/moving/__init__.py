"""A home that is backed up, restored, exported, cloned or moved."""
