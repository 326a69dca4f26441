"""Finding what was written down: the index, the ranking and transcripts."""
