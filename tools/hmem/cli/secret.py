"""hmem secret set."""

import sys

import click

from ..base.decoding import MIB, decode
from ..base.errors import BadInput, Refused
from ..base.shell import has_terminal
from ..host import envfile
from .common import Call, standard


@click.group()
def secret() -> None:
    """Put a secret value in the env file.

    \b
    Example:
      hmem secret set HMEM_NAS_VALUE
    """


# Stray arguments are taken here because click's own complaint would repeat them, and they may be the value.
@secret.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="NAME", nargs=-1, required=True)
@click.option("--replace", is_flag=True, help="Overwrite the value that NAME has. The old one is not kept.")
@standard
def set_(call: Call, words: tuple[str, ...], replace: bool) -> None:
    """Ask for the value without showing it, or read it from a pipe.

    \b
    Example:
      hmem secret set HMEM_NAS_VALUE
      pass show nas | hmem secret set HMEM_NAS_VALUE
    """
    call.require_owner()
    name = words[0]
    if len(words) > 1 or not envfile.NAME.fullmatch(name):
        raise BadInput("Give only a name, such as HMEM_NAS_VALUE. A value on the command line stays in its history.")
    old, value = envfile.read(call.home).get(name), _value(name)
    if old and old != value and not replace:
        raise Refused(f"{name} already has another value. Choose another name, or add --replace.")
    envfile.store(call.home, {name: value}, overwrite=replace)
    data = {"name": name, "path": str(call.home.env_path), "changed": old != value}
    call.show(data, f"{name} is set in {call.home.env_path}. Restart Hermes to load it.")
    if not envfile.GENERATED.fullmatch(name):
        call.warn("Hermes acts on some names and hides others from the agent. HMEM_<SUBJECT>_VALUE is always safe.")


def _value(name: str) -> str:
    if has_terminal():
        return str(click.prompt(f"Value of {name}", hide_input=True, confirmation_prompt=True, err=True))
    data = sys.stdin.buffer.read(MIB // 2 + 1) if sys.stdin else b""
    if len(data) > MIB // 2:
        raise BadInput("The value is over 512 KiB. Keep it in a file, and store the file's path.")
    if not (value := decode(data).text.removesuffix("\n")):
        raise BadInput("No value came in. Run this in a terminal, or pipe the value to it.")
    return value
