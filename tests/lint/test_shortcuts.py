"""Each shortcut taken for speed gives the answer of the library that it spares. The inputs are seeded."""

import random

from jsonschema import Draft202012Validator

from skill_lint import markdown
from skill_lint.markdown import EXTERNAL, Markdown, possible_targets
from skill_lint.schema import FRONTMATTER, surely_valid

ROUNDS = 3000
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


def test_parsing_less_finds_the_same_links_and_anchors():
    rng, screened, anchored = random.Random(7), 0, 0
    for _ in range(ROUNDS):
        text = "".join(rng.choices(PIECES, k=rng.randint(3, 25)))
        whole = WholeMarkdown(text, 0)
        links = local(whole.every_link())
        assert local(Markdown(text, 0).links) == links, text
        assert Markdown(text, 0).anchors == whole.anchors, text
        for anchor in ("one", "one-1", "one-two"):
            assert Markdown(text, 0).has_anchor(anchor) == (anchor in whole.anchors), text
        if (targets := possible_targets(text)) is not None:
            assert {link.target for link in links} <= targets, text
            screened += bool(links)
        anchored += bool(whole.anchors)
    assert min(screened, anchored) > 100


def test_the_schema_shortcut_never_passes_what_jsonschema_refuses():
    rng, passed = random.Random(7), 0
    values = ["notes", "A b", "", " ", "x" * 65, "x" * 1025, 1, 1.5, True, None, [], ["a"], [1], {}, {"a": "b"}, {1: 2}]
    values += [{"hermes": value} for value in (1, {"tags": 1}, {"tags": ["a"]})]
    for schema in FRONTMATTER.values():
        for _ in range(2000):
            fields = {"name": "notes", "description": "x"}
            fields |= {key: rng.choice(values) for key in rng.sample(list(schema["properties"]), 2)}
            fields.pop(rng.choice(["name", *"abcdefghi"]), None)
            if surely_valid(fields, schema):
                passed += 1
                assert Draft202012Validator(schema).is_valid(fields), fields
    assert passed > 100
