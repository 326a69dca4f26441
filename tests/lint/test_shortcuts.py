"""Each shortcut taken for speed gives the answer of the library that it spares. The inputs are seeded."""

import random

import pytest

from skill_lint import markdown
from skill_lint.markdown import EXTERNAL, Markdown, possible_targets

ROUNDS = 4000
PIECES = [
    *["\n\n"] * 9,
    *["\n"] * 5,
    *(
        "\r\n",
        "\r",
        " ",
        "    ",
        "\t",
        "- ",
        "1. ",
        "> ",
        "```",
        "~~~",
        "`",
        "\\",
        "text",
        "# One",
        "## One two",
        "===",
    ),
    *("\n```\n", "\n```py\n", "\n# One\n", "\n## One two \n") * 2,
    *("---", "<!--", "-->", "<pre>", "</pre>", "<div>", "<?", "?>", "| a |\n|---|\n", "[", "]", "(", ")", ":", "]("),
    *("[a](a.md)", "![b](b.png 't')", "[c](<c d.md>)", "[d](https://x.y)", "[e](e(1).md)", "[f](f&amp;.md)", "g.md"),
    *(
        "[r]",
        "[r]: r.md",
        "[r]:",
        "[r\\[]: s.md",
        "[r\\[]",
        "x[r]:",
        "<a href='h.md' id=i>",
        "<file:///f>",
        "<img\nsrc=j>",
    ),
]


class WholeMarkdown(Markdown):
    def _blocks(self, wanted):
        return markdown._parser().parse(self._text, self._env)

    def every_link(self):
        for block in self._blocks(None):
            if block.type == "inline":
                yield from self._placed(block, self._inline_targets(block))
            elif block.type == "html_block":
                yield from self._placed(block, markdown._html_targets(block.content))


def local(links):
    return [link for link in links if not EXTERNAL.match(link.target)]


@pytest.mark.slow
def test_parsing_less_finds_the_same_links_and_anchors():
    rng, screened, anchored, plain = random.Random(7), 0, 0, 0
    for _ in range(ROUNDS):
        text = "".join(rng.choices(PIECES, k=rng.randint(3, 25)))
        whole = WholeMarkdown(text, 0)
        links = local(whole.every_link())
        assert local(Markdown(text, 0).links) == links, text
        assert Markdown(text, 0).anchors == whole.anchors, text
        for anchor in ("one", "one-1", "one-two"):
            assert Markdown(text, 0).has_anchor(anchor) == (anchor in whole.anchors), text
        assert whole._plain_anchors <= whole.anchors, text
        plain += bool(whole._plain_anchors)
        if (targets := possible_targets(text)) is not None:
            assert {link.target for link in links} <= targets, text
            screened += bool(links)
        anchored += bool(whole.anchors)
    assert min(screened, anchored, plain) > 100
