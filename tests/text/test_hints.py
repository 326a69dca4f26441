import pytest

from hmem.text import hints
from support.text_cases import labelled_entries


def kinds(*texts):
    return [found.kind for found in hints.alike(texts)]


@pytest.mark.parametrize("text", ["**Nickname:**", "- **Pronouns:** _(optional)_", "Work > Mail: ---", "_(Fill in.)_"])
def test_a_templates_leftover(text):
    assert hints.is_leftover(text)


@pytest.mark.parametrize("text", ["**Name:** Teo", "*Never call after nine.*", "Drinks: tea (green)", "Flags: --all"])
def test_emphasis_and_a_filled_field_are_no_leftover(text):
    assert not hints.is_leftover(text)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14: fixed the alert bug, tests green.",
        "Milestones: **2026-02-11:** Sent the tender.",
        "Bumped the ingress on 12 May.",
        "Status 9 Feb: resilver at 63%.",
        "Done today: cleared the cache.",
        "5 月 11 日 已修复重复扣减。",
    ],
)
def test_a_dated_line_of_progress(text):
    assert hints.is_progress(text)


@pytest.mark.parametrize(
    "text",
    [
        "Currently uses Helix (migrated from Vim on 2026-01-04).",
        "2026-02-01: never deploy on a Friday.",
        "2026-02-01: fixed by pinning urllib3.",
        "2026-02-01: removed Slack, use Matrix from now on.",
        "Run times (2026-03-09): refresh 06:00, digest 18:30.",
        "Fixed IP since 2025-01-01.",
        "Completed orders are kept for a year.",
        "Status: married.",
        "Her birthday is on 4 May.",
    ],
)
def test_what_holds_now_is_no_progress(text):
    assert not hints.is_progress(text)


def test_nothing_labelled_as_lasting_gets_a_hint():
    lasting = [text for parts in labelled_entries() for label, text in parts if label in ("stays", "fact")]
    assert lasting
    assert [text for text in lasting if hints.is_progress(text) or hints.is_leftover(text)] == []


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("The user prefers short replies.", "user prefers SHORT replies", "duplicate"),
        (
            "Invoices go to the accounts inbox on Fridays.",
            "Invoices always go to accounts inbox on Fridays.",
            "duplicate",
        ),
        ("The wiki listens on port 81.", "Shed: cold. The wiki listens on port 82.", "contradiction"),
        ("The freezer is held at -20 °C.", "The freezer is held at 20 °C.", "contradiction"),
        ("日报每天早上 8:30 发送。", "日报每天早上 9:15 发送。", "contradiction"),
    ],
)
def test_near_equal_texts_and_another_number(first, second, kind):
    assert kinds(first, second) == [kind]


@pytest.mark.parametrize(
    "texts",
    [
        ["The staging database listens on port 5433.", "The production database listens on port 5432."],
        ["The agent may restart the web server alone.", "The agent may not restart the web server alone."],
        ["Container 101 runs Debian stable.", "Container 102 runs Debian stable."],
        ["Never open port 22.", "Never open port 23."],
        ["Ana has the key to room 1.", "Ana has the key to room 2.", "Ana has the key to room 3."],
        ["Falcon is the API. It listens on port 80.", "Heron is the site. It listens on port 81."],
        ["Deployed the site to production on 2026-03-01.", "Deployed the site to production on 2026-03-08."],
        ["Writes the firmware in C.", "Writes the firmware in Go."],
    ],
)
def test_look_alikes_are_left_alone(texts):
    assert kinds(*texts) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("BAN: send_voice NEVER.", "Ban: never send voice notes (send_voice)."),
        ("No emoji in replies.", "Do not use emoji in replies."),
        ("VERBOT: Sprachnachrichten NIE.", "Verbot: niemals Sprachnachrichten schicken."),
        ("ЗАПРЕТ: эмодзи НИКОГДА.", "ЗАПРЕТ: никогда не ставить эмодзи."),
        ("禁止周五发布。", "周五不要发布。"),
    ],
)
def test_one_ban_in_two_wordings_is_no_contradiction(first, second):
    assert "contradiction" not in kinds(first, second)


@pytest.mark.parametrize(
    ("first", "second", "disagree"),
    [
        ("Orders close at 16:00.", "The cut-off for orders is 17:00.", True),
        ("Sudo is allowed here.", "Sudo is not allowed here.", True),
        ("Orders close at 16:00.", "Orders close at 16:00, 5 days a week.", False),
    ],
)
def test_two_wordings_of_one_fact_may_disagree(first, second, disagree):
    assert hints.may_disagree(first, second) is disagree
