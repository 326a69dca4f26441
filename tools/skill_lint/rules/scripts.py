"""Can a script be run in the way that the skill says?"""

import re
from collections.abc import Iterator

from ..findings import Problem, rule
from ..needs import used
from ..subjects import Page, Skill

# A path where a shell expects a program, perhaps behind a variable for the skill's folder.
_COMMAND = re.compile(
    r"""(?:^[ \t]*(?:\$ )?|(?P<span>`)|(?:&&|[|;]) +|\$\()(?:[A-Z_]+=\S* )*"""
    r"""(?P<path>"?(?P<prefix>\./|[$<{][\w{}-]+>?"?/)?(?P<name>[\w./-]+)"?)(?=[\s`);]|$)(?=(?P<rest>.{0,80}))""",
    re.MULTILINE,
)
_BLOCK = re.compile(r"\n[ \t]*(`{3,}|~{3,}) *(\w*)(?s:.*?)(?:\n[ \t]*\1|\Z)")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "text")
_INTERPRETER = re.compile(r"#! ?\S*/(?:env )?([\w.]+)\r?\n")
_SCRIPT = re.compile(r"\.(sh|bash|py|[cm]?js|rb|pl)$|(^|/)[\w-]+$")


@rule("warning", Page, fixable=True)
def script_command(page: Page) -> Iterator[Problem]:
    """A command starts a script without its interpreter. That needs an execute bit, which Hermes's installer drops.
    The fix writes the interpreter of the `#!` line before it."""
    if page.kind not in ("skill", "reference") or not isinstance(skill := page.folder, Skill):
        return
    scripts = {name for name in skill.files if _SCRIPT.search(name) and name in page.text}
    scripts -= {name for name in scripts if re.search(rf"chmod .*{re.escape(name)}", page.text)}
    blocks = [block.span() for block in _BLOCK.finditer(page.text) if block[2].lower() in _SHELLS] if scripts else []
    for found in _COMMAND.finditer(page.text, page.body_start) if scripts else ():
        if (name := found["name"]) in scripts and _is_run(found, script := skill.page(name), blocks):
            scripts.remove(name)  # one finding for each script
            start, interpreter = found.start("path"), _INTERPRETER.match(script.text)
            # A command that `allowed-tools` permits must keep its form.
            fix = page.edit(start, start, f"{interpreter[1]} ") if interpreter and name not in skill.main.yaml else None
            cause, agents = "has no execute bit", None
            if not script.text.startswith("#!") or script.text.partition("\n")[0].endswith("\r"):
                cause = "has no usable #! line"
            elif script.executable:
                cause, agents = "loses its execute bit in Hermes's installer", "hermes"
            remedy = "Write its interpreter before it, like `bash scripts/a.sh`."
            yield Problem(page.at(start), f"{name} is run directly, but {cause}", remedy, name, fix=fix, agents=agents)


def _is_run(found: re.Match[str], script: Page, blocks: list[tuple[int, int]]) -> bool:
    """Tell a command from a file that is only named, as in a listing or in "run `a.py` with Python"."""
    before, rest = found.string[max(found.start() - 20, 0) : found.start()], found["rest"]
    if not (script.text.startswith("#!") or "." in script.name) or before.rstrip().endswith("\\"):
        return False
    if not found["span"]:
        listed = not found["prefix"] and re.match(r"\s\s+[^\s\\-]|\s+[-–—→←(]+ ", rest)
        return not listed and any(start < found.start() < end for start, end in blocks)
    told = re.search(r"(?i)\b(run|execute):? $", before) and not re.match(r"` (with|using|via|through|under) ", rest)
    return rest.startswith(" ") or bool(told and (found["prefix"] or script.name.endswith(".sh")))


@rule("warning", Skill, fixable=True)
def script_line_ends(skill: Skill) -> Iterator[Problem]:
    """A shell script that the skill uses has CRLF line ends. The shell takes each CR for part of a command."""
    for script in map(skill.page, filter(_SCRIPT.search, skill.files)):
        shell = script.name.endswith((".sh", ".bash")) or re.match(r"#!.*\b(ba|da|z)?sh\b", script.text)
        if shell and "\r\n" in script.text and script.name in used(skill):
            fix = script.edit(0, len(script.text), script.text.replace("\r\n", "\n"))
            remedy = "Save it with LF, and put `*.sh text eol=lf` in .gitattributes."
            yield Problem(script.at(), "the shell cannot run a script with CRLF line ends", remedy, "CRLF", "LF", fix)
