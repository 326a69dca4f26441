"""All that is known about Hermes: its home, its files and its program."""
