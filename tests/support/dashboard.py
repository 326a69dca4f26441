"""The real `hermes dashboard` on a port that the system picks, and Debian's Chromium to look at it."""

import contextlib
import os
import re
import shutil
import subprocess
import time

import pytest

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
READY = re.compile(r"(?:HERMES_DASHBOARD_READY port=|Uvicorn running on \S+:)(\d+)")
TOKEN = "for-the-tests-only"


@contextlib.contextmanager
def dashboard(hermes, *, with_pages=True):
    """Yields its address.

    The second release has no pages, and its own server starts only on Python 3.14. So its app is served alone.
    """
    log = hermes.home.parent / "dashboard.log"
    command = [hermes.environment.program("hermes"), "dashboard", "--no-open"]
    if not with_pages:
        command = [hermes.environment.python, "-m", "uvicorn", "hermes_cli.web_server:app", "--lifespan", "off"]
    command += ["--host", "127.0.0.1", "--port", "0"]
    variables = hermes.env | {"HERMES_DASHBOARD_SESSION_TOKEN": TOKEN}
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, env=variables, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + 120
        while not (ready := READY.search(log.read_text("utf-8", "replace"))):
            assert server.poll() is None, log.read_text("utf-8", "replace")
            assert time.monotonic() < deadline, log.read_text("utf-8", "replace")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{ready[1]}"
    finally:
        server.kill()
        server.wait()


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


def confined_page(browser, address, **options):
    """A page that reaches the dashboard alone. `outside` lists what else it asked for, and `errors` its faults."""
    page = browser.new_page(**options)
    page.outside, page.errors = [], []

    def refuse(route):
        page.outside.append(route.request.url)
        route.abort()

    page.route(re.compile(f"^(?!{re.escape(address)}/)"), refuse)
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    return page
