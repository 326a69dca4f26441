"""Pure functions on text: secrets, sentences, passages, routing and likeness."""
