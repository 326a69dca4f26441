"""Copy the skills and templates into tools/hmem, the only folder that `hermes plugins install` keeps.

Run it after changing either. A test fails while the copy differs.
"""

import shutil
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]

for name in ("skills", "templates"):
    copy = REPOSITORY / "tools" / "hmem" / "pack" / name
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(REPOSITORY / name, copy)
