"""Our store: Markdown files, who may see them, our own state, and the history of every change."""
