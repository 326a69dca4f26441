"""Memory upkeep for Hermes Agent."""
