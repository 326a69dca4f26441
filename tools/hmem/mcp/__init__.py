"""The door through which other agents call us, over the Model Context Protocol."""
