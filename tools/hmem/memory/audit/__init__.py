"""Checks on a home's memory. Nothing here writes."""
