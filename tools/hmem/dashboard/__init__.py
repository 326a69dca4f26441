"""The Memory tab in Hermes's dashboard: its routes, and the scripts and styles that the browser loads."""
