"""Documents, and the blocks that a person reviews."""
