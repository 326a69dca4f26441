"""The door through which Hermes calls us: hooks, the tools and the slash command."""
