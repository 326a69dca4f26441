"""What Hermes's `session_search` returns, without secrets and without what was erased."""

import contextlib
import json
from collections.abc import Callable
from functools import cache
from typing import Any

from ..store import erased
from ..store.folder import Store
from ..store.phrases import BLANK


def cleaned(answer: str, store: Store, scope: str, mask: Callable[[str], str]) -> str:
    marks = cache(lambda session: erased.of(store, scope, session))

    def clean(value: Any, session: str) -> Any:
        if isinstance(value, list):
            return [clean(item, session) for item in value]
        if isinstance(value, dict):
            session = str(value.get("session_id") or session)
            kept = {key: item if key == "session_id" else clean(item, session) for key, item in value.items()}
            # These two break off in the middle of a sentence, where erased text could not be known again.
            if "snippet" in kept and BLANK in str(kept):
                kept["snippet"] = BLANK
            if "preview" in kept and marks(session).is_held:
                kept["preview"] = ""
            return kept
        if not isinstance(value, str):
            return value
        # The answer itself is JSON, and so are the arguments and results of the tools in it.
        with contextlib.suppress(ValueError, RecursionError):
            if value.startswith(("{", "[")):
                value = json.dumps(clean(json.loads(value), session), ensure_ascii=False)
                # Read as a whole, a name labels its value.
                return value if not session else mask(value)
        return mask(marks(session).blank(value.replace(">>>", "").replace("<<<", "")))

    return str(clean(answer, ""))
