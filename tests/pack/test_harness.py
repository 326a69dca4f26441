"""The other host tests mean little unless Hermes runs apart from this checkout and off the network."""

import pytest

from support.hermes import HERMES_VERSION
from support.model import call

pytestmark = pytest.mark.host


def test_hermes_has_an_environment_without_hmem(hermes):
    found = hermes.evaluate("""
        import shutil
        from importlib import metadata, util
        result = [metadata.version("hermes-agent"), util.find_spec("hmem"), shutil.which("hmem")]
    """)
    assert found == [HERMES_VERSION, None, None]


def test_the_model_answers_with_and_without_streaming(hermes, model):
    model.play(["plain", lambda request: request.user.upper()])
    source = """
        import sys, openai
        create = openai.OpenAI(base_url=sys.argv[1], api_key="unused").chat.completions.create
        ask = {"model": "scripted", "messages": [{"role": "user", "content": "streamed"}]}
        result = [create(**ask).choices[0].message.content]
        result.append("".join(chunk.choices[0].delta.content or "" for chunk in create(**ask, stream=True)))
    """
    assert hermes.evaluate(source, model.url) == ["plain", "STREAMED"]


def test_the_agent_finds_hmem_once_it_is_exposed(hermes):
    hermes.expose_hmem()
    requests = hermes.chat("Is it there?", [call("terminal", command="command -v hmem")])
    assert requests[-1].result["output"].endswith("hmem")
