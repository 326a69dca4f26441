"""The door through which Hermes calls us: hooks, tool schemas and the slash command."""
