"""Pure functions on text: sentences, words and hints."""
