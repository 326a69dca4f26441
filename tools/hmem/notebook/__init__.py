"""The operations on notes that the command line, the agent's tools and the slash commands share."""
