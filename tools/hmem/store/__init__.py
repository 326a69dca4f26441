"""Our store: Markdown notes, their tiers and review, and the history of every change."""
