"""`hermes hmem` and `hermes memory setup hmem`: the `hmem` command, run from the plugin in Hermes's own Python."""

import argparse

from ..base.shell import has_terminal
from ..hermes.home import Home

SUMMARY = "See, correct and tidy what the agent remembers"


def take_every_word(parser: argparse.ArgumentParser) -> None:
    # No word can start with this, so Hermes's parser leaves our options to us, --help among them.
    parser.prefix_chars = "\0"
    parser.add_argument("words", nargs=argparse.REMAINDER)


def run(arguments: argparse.Namespace) -> None:
    """Ends in SystemExit, since older releases ignore what a command returns."""
    from ..cli.main import main

    main(arguments.words, prog_name="hermes hmem")


def set_up(home: Home) -> None:
    """The user has just chosen hmem as the provider, so it takes the place of any other."""
    import click

    from ..cli.main import main
    from ..conversation import settings

    if has_terminal() and click.confirm("Choose where notes are kept, and whether conversations are?", default=False):
        questions = settings.questions(home)
        settings.save(home, {one["key"]: click.prompt(one["description"], one["default"]) for one in questions})
    if code := main(["install", "--provider", "--replace", "--home", str(home.path)], standalone_mode=False):
        raise SystemExit(code)
