"""`python -m hmem.cli`, for callers that pin an interpreter."""

from .main import main

main(prog_name="hmem")
