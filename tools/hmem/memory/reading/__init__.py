"""The one reading of memory. Audit prints it, tidy plans from it, and the guard consults it."""
