"""What the pack adds to every request, measured on what the real Hermes sends."""

import json

import pytest

pytestmark = pytest.mark.host


def size(hermes):
    (request,) = hermes.chat("Hello", ["Hi."], toolsets="memory")
    return len(request.system) + len(json.dumps(request.body["tools"], ensure_ascii=False)), request.tools


def test_the_pack_adds_no_more_than_its_first_release_and_a_core_set_half_of_that(hermes, hmem, home):
    alone, _ = size(hermes)
    hmem("install", "--provider")
    full, tools = size(hermes)
    (home / "hmem/config.yaml").write_text("tools: core\n")
    core, core_tools = size(hermes)
    print(f"All tools add {full - alone:,} characters, and the core set {core - alone:,}.")
    assert ("hmem_judge" in core_tools, set(core_tools) < set(tools)) == (True, True)
    assert (full - alone <= 5700, core - alone <= 3000) == (True, True)
