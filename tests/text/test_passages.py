import pytest

from hmem.text.passages import cut


@pytest.mark.parametrize(
    ("gap", "passages"),
    [
        (" ", ["2026-03-14: fixed the alert bug.", "Nothing left to do.", "Lesson: restarts drop clients."]),
        (" ", ["Fixed the CORS error on 5 May; new subdomains must be listed."]),
        (" ", ["Restore: 1. Stop the app. 2. Load the dump.", "Dumps are in /srv. (Ask Ana for older ones.)"]),
        ("", ["门店九点开门。", "周一不营业。"]),
        ("\n", ["## Rebuild\n1. Run make. It is slow.\n2. Check the log.", "The PDF lands in out/."]),
        ("\n", ["Never touch:\n- the boiler\n- the fuse box", "Printers:\n- plotter upstairs"]),
        ("\n", ["- Tea is in the tin. It is green.", "- Mugs\n  - blue for guests", "- Spoons"]),
        ("\n", ["Hosts\n| Host | Use |\n|---|---|\n| atlas | builds |", "Both run Debian."]),
        ("\n", ["Start it like this.\n```sh\nmake run. now\n```", "Logs go to stderr."]),
        ("\n", ["**Nickname:**", "**Name:** Teo"]),
        ("\n", ["The courier collects parcels\nfrom the side door.", "Cash is counted nightly."]),
    ],
)
def test_an_entry_is_cut_by_its_layout(gap, passages):
    assert [passage.text for passage in cut(gap.join(passages))] == passages
