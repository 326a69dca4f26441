"""What Hermes remembers: its facts, the audit, the tidy and the guard."""
