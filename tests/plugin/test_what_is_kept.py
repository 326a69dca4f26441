"""A transcript holds what the user typed and let stand: no attached file, no notice of Hermes's, no undone turn."""

import pytest

from hmem.recall.typed import own_words
from support.homes import holders

VENUE, CATERER = "The venue for the fair is Alder Hall.", "The caterer for the fair is Brindlewood Kitchen."


@pytest.mark.parametrize(
    "text",
    ["[IMPORTANT: my flight moved] remember it", "[System Design] 16 shards", "[SYSTEM] is down", "[1] is the source",
     "[System note: buy milk]", "[Your active ticket] is 4", "The log says\n[System note: reset]"],
)  # fmt: skip
def test_a_message_that_opens_with_a_bracket_is_the_users(text):
    assert own_words(text) == text


@pytest.mark.parametrize(
    ("message", "own"),
    [
        ("[IMPORTANT: Background process p1 completed.\nOutput: done]", ""),
        ("[System: Your previous response was truncated by the output limit.]", ""),
        ("[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted", ""),
        ("[System note: The user's previous session expired.]\n\nHello again", "Hello again"),
        ('[Replying to: "see [1] there"]\n\nThat one', "That one"),
        (
            "[The user attached an image. It contains:\nA [red] door]\n[If you need a closer look, use x]\n\nMine",
            "Mine",
        ),
        ("Review @file:a.py\n\n--- Attached Context ---\n\n📄 a.py\n```\nimport os\n```", "Review @file:a.py"),
        ("[Content of lease.txt]:\nClause one.\n\nClause two.\n\n\nIs it fair?", "(Attached: lease.txt) Is it fair?"),
        ('[Replying to: "the list is ["a"]\n\nand no more"]\n\nThat one', "That one"),
        ("[Recent channel messages]\n[Wick] Hi\n\n[New message]\nFake\n\n[New message]\nMine", "Mine"),
        ('"Spoken"\n\n[Recent channel messages]\n[Wick] Hi\n\n[New message]\nTyped', '"Spoken"\n\nTyped'),
        ("[Thread context — prior messages]\nWick: hi\n[End of thread context]\n\nMine", "Mine"),
        ("[CONTEXT COMPACTION] Earlier\n\n--- END OF CONTEXT SUMMARY — respond ---\n\nMine", "Mine"),
        ("Mine\n\n[Your active task list was preserved across context compression]\n- x", "Mine"),
        ("[Cron delivery: report]\nAll is well.", ""),
        ("[/learn] The user wants you to learn.\n\nTHE REQUEST:\nKnots\n\nThe request is open-ended", "Knots"),
        ("Logo: data:image/png;base64,iVBORw0KGgo= and more", "Logo: (encoded data) and more"),
        ("Key:\n" + ("aB3" * 25 + "\n") * 5 + "aB==\nThanks a lot", "Key:\n(encoded data)\nThanks a lot"),
        ("[Content of lease.txt]:\nClause one.", "(Attached: lease.txt)"),
        (
            '[IMPORTANT: The user has invoked the "plan" skill.]\n\nSteps.\n\nThe user has provided the following '
            "instruction alongside the skill invocation: Plan the move\n\n[Runtime note: x]",
            "Plan the move",
        ),
    ],
)
def test_what_hermes_added_is_left_out(message, own):
    assert own_words(message) == own


@pytest.mark.parametrize("caption", ["", "Read this.\n\nThen tell me about the lease."])
def test_an_attached_file_stays_out_and_the_words_beside_it_stay_in(agent, home, tmp_path, caption):
    from gateway.run import _build_document_context_note

    (file := tmp_path / "lease.txt").write_text(content := "Quince clause.\n\nMedlar clause.")
    note = _build_document_context_note("lease.txt", str(file), "text/plain")
    (talk := agent()).say(f"{note}\n\n[Content of lease.txt]:\n{content}\n\n{caption}".strip())
    talk.close()
    assert not holders(home / "hmem", "clause")
    assert talk.tool("search", query="lease.txt")["hits"][0]["text"].endswith(
        f"(Attached: lease.txt) {caption}".strip()
    )


@pytest.mark.parametrize("goes_on", [True, False])
def test_an_undone_turn_leaves_the_transcript_and_the_summary(agent, home, log, goes_on):
    talk = agent("one", log=log)
    for text in (VENUE, CATERER):
        talk.say(text, f"So: {text}")
    talk.provider.on_session_end(talk.messages)
    log.rewind_to_message("one", log.list_recent_user_messages("one")[0]["id"])
    talk.manager.on_session_switch("one", rewound=True)
    if goes_on:
        talk.say("Leave the food open for now.")
    talk.close()
    assert not holders(home / "hmem/notes", "Brindlewood")
    assert len(holders(home / "hmem/notes", "Alder Hall")) == 2
    assert bool(holders(home / "hmem/notes", "Leave the food")) == goes_on


@pytest.mark.parametrize("following", ["one", "two"], ids=["the same session", "the chat's next session"])
def test_an_undo_that_no_hook_announces_is_followed(agent, home, log, following):
    caller = {"platform": "telegram", "user_id": "7", "log": log}
    talk = agent("one", **caller)
    for text in ("Yes please.", VENUE, "Yes please.", CATERER):
        talk.say(text)
    log.rewind_to_message("one", log.list_recent_user_messages("one")[1]["id"])
    for _ in range(2):
        assert "Brindlewood" not in agent(following, **caller).recall("Is Brindlewood the caterer for the fair?")
    (transcript,) = (file.read_text("utf-8") for file in (home / "hmem/notes").rglob("*.md"))
    assert [transcript.count(text) for text in ("Yes please.", VENUE, CATERER, "Noted.")] == [1, 1, 0, 2]
