"""What Claude Code and Claude's skill upload trip over."""

import re
from collections.abc import Iterator

from ..findings import Problem, rule
from ..subjects import Skill

_TAG = re.compile(r"</?[^\W\d][^<>]*>")
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


@rule("error", Skill, "claude-upload")
def claude_tag(skill: Skill) -> Iterator[Problem]:
    """Claude's upload refuses a description that holds an XML tag."""
    if isinstance(description := skill.fields.get("description"), str) and (tag := _TAG.search(description)):
        message = f"Claude's upload refuses the tag {tag[0][:40]} in a description"
        yield Problem(skill.field_place("description"), message, "Leave out the angle brackets.", tag[0][:40])


@rule("warning", Skill, "claude-code")
def claude_bang(skill: Skill) -> Iterator[Problem]:
    """Some versions of Claude Code run what follows a code span that ends in `!`, and then fail to load the skill."""
    page = skill.main
    for span in _CODE_SPAN.finditer(page.text, page.body_start) if "!" in page.text else ():
        if span[1] == "`" and span[2].endswith("!") and page.text.find("`", span.end()) > 0:
            message = "some versions of Claude Code run what follows this code span, which ends in !, as a command"
            yield Problem(page.at(span.start()), message, "Put a space between each such ! and its backtick.", span[2])
            return
