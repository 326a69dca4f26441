"""Making room in Hermes's memory files: plan, prove, apply."""
