"""Destroying text on the word of its owner: by its words, or a note at a time."""
