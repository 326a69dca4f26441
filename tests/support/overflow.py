"""An overflow, without the saves that would fill a file first."""

from hmem.host.home import Home
from hmem.store import overflow
from hmem.store.change import changing
from hmem.store.folder import Store


def overflow_with(home, *entries):
    with changing(Store.open(Home(home)), "guard", "Saved to the overflow", host=True) as change:
        overflow.rewrite(change, "memory", entries)
