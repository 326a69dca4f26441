"""The finder of secret values, which works with no model."""
