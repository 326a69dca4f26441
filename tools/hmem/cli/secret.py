"""hmem secret set and allow."""

import re
import sys

import click

from ..base.decoding import BOM, MIB, decode
from ..base.errors import BadInput
from ..base.shell import has_terminal
from ..hermes import envfile
from ..store import declaring
from .common import Call, standard


@click.group()
def secret() -> None:
    """Put a secret in the env file, or say that a text is no secret.

    \b
    Example:
      hmem secret set HMEM_NAS_VALUE
      hmem secret allow "The PIN is 1234 on the demo phone"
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
    value = _value(name)
    changed, purged = declaring.set_secret(call.store, name, value, replace=replace)
    data = {"name": name, "path": str(call.home.env_path), "changed": changed, **vars(purged)}
    lines = [f"{name} is set in {call.home.env_path}. Restart Hermes to load it."]
    if purged.notes or purged.changes:
        lines.append(
            f"A secret's name now stands for it in {purged.notes:,} notes and {purged.changes:,} past changes."
        )
    call.show(data, "\n".join(lines))
    if purged.still_in:
        call.warn(f"These notes still hold a secret value; edit them yourself: {', '.join(purged.still_in)}")
    if not envfile.is_telltale(value):
        call.warn("The value is too short or too common to be looked for in other text.")
    if not envfile.is_portable(value):
        call.warn("Hermes reads this value rightly at start-up, but not on /reload or in a gateway's other profiles.")
    if not envfile.GENERATED.fullmatch(name):
        call.warn("Hermes acts on some names and hides others from the agent. HMEM_<SUBJECT>_VALUE is always safe.")


@secret.command(context_settings={"ignore_unknown_options": True})
@click.argument("text")
@standard
def allow(call: Call, text: str) -> None:
    """Say that a text is no secret. It is never masked or refused again.

    Give the value, the sentence that was refused, or the name of the variable that a tidy put it in.
    `hmem undo` takes it back.

    \b
    Example:
      hmem secret allow "The PIN is 1234 on the demo phone"
    """
    call.require_owner()
    done = declaring.allow(call.store, text)
    values = f"{done.allowed} value{'s are' if done.allowed > 1 else ' is'}"
    call.show(done._asdict(), f"{values} no longer taken for a secret.")


def _value(name: str) -> str:
    if has_terminal():
        return str(click.prompt(f"Value of {name}", hide_input=True, confirmation_prompt=True, err=True))
    data = sys.stdin.buffer.read(MIB // 2 + 1) if sys.stdin else b""
    if len(data) > MIB // 2:
        raise BadInput("The value is over 512 KiB. Keep it in a file, and store the file's path.")
    # Only the pipe's own last line end and byte order mark are dropped.
    if not (value := re.sub(r"\r?\n\Z", "", decode(data, "The value").raw.removeprefix(BOM))):
        raise BadInput("No value came in. Run this in a terminal, or pipe the value to it.")
    return value
