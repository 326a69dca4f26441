"""Benchmarks and skill trials. Not part of the wheel."""
