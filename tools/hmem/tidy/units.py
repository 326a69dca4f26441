"""Forwards to reading.units."""

from ..reading.units import NEED, PASSING, Piece, remainder, units

__all__ = ["NEED", "PASSING", "Piece", "remainder", "units"]
