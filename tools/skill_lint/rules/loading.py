"""After the download: can Hermes list the skill, open it, and give it its slash command?"""

import re
from collections.abc import Iterator

import yaml

from ..findings import Problem, rule
from ..subjects import Skill

_LISTED = 4000
_COMMANDS = """agents approve background bg blueprint bp branch browser btw bundles busy clear codex-runtime commands
compact compose compress config copy cron curator debug deny exit fast footer fork gateway generate-pet goal handoff
hatch help history image indicator insights journey kanban learn learning memory memory-graph moa model new paste
personality pet platform platforms plugins profile prompt q queue quit reasoning redraw reload reload-mcp reload-skills
reset restart resume retry rollback save sb sessions set-home sethome skills skin snap snapshot start status statusbar
steer stop subgoal subscription suggest suggestions tasks timestamps title tools toolsets topic topup ts undo update
upgrade usage v verbose version voice whoami yolo"""
_LATER_COMMANDS = """approvals battery context ctx diff egress export focus hb heartbeat import init login loop palette
pause plan proactive refine review s wake worktree"""
# Who gives a skill no slash command of this name. 0.19.0 drops letters outside a-z, which can leave none.
TAKEN = dict.fromkeys(_COMMANDS.split(), "hermes") | {"background": "hermes-0.19", "": "hermes-0.19"}
TAKEN |= dict.fromkeys(_LATER_COMMANDS.split(), "hermes-later")


@rule("error", Skill, "hermes", fixable=True)
def hermes_open(skill: Skill) -> Iterator[Problem]:
    """A bare date in `metadata` stops Hermes opening the skill. Its list ignores frontmatter over 4,000 characters."""
    page = skill.main
    for field in ("metadata", "compatibility") if skill.header and not skill.header.placeholders else ():
        for node in _not_json(skill.values.get((field,))):
            place = page.in_yaml(node.start_mark.line, node.start_mark.column)
            message = f"Hermes cannot open a skill with a bare {node.tag.rpartition(':')[2]} in {field}"
            yield Problem(place, message, "Write it as text, in quotes.", fix=skill.rewrite(node, None))
    if skill.fields and (length := page.body_start - page.text.count("\r\n", 0, page.body_start)) > _LISTED:
        message = f"the frontmatter has {length:,} characters; Hermes lists it only up to {_LISTED:,}"
        yield Problem(page.at(), message, "Move detail into the body.", length, _LISTED, severity="warning")


def _not_json(node: yaml.Node | None) -> Iterator[yaml.Node]:
    if node and node.tag.endswith((":timestamp", ":binary", ":set")):
        yield node
    elif isinstance(node, yaml.CollectionNode):
        for item in node.value:
            for child in item if isinstance(item, tuple) else [item]:
                yield from _not_json(child)


@rule("warning", Skill, "hermes")
def hermes_command(skill: Skill) -> Iterator[Problem]:
    """The skill gets no slash command, because a built-in command has its name or the name has no letter of a-z."""
    if isinstance(name := skill.field("name"), str) and (agents := TAKEN.get(command := slash_command(name))):
        cause = f"/{command} is built in" if command else "its name has no letter of a-z"
        message = f"Hermes gives the skill no slash command: {cause}"
        yield Problem(skill.field_place("name"), message, "Rename the skill.", name[:80], agents=agents)


def slash_command(name: str) -> str:
    return "-".join(re.sub("[^a-z0-9 _-]", "", name.lower()).replace("_", " ").replace("-", " ").split())
