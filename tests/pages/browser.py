"""The dashboard in real Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
_OFFLINE_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def launch_chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE_FLAGS)


@contextmanager
def start_server(arguments, **environment):
    """Run `python -m` with `arguments` on a free port, and yield the URL that it prints."""
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        env=os.environ | {"STREAMLIT_SERVER_PORT": "0"} | environment,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            yield next(line.split()[-1] for line in server.stdout if "token=" in line)
        finally:
            server.terminate()


def serve_dashboard(directory, **environment):
    return start_server(["evimart", "dashboard", directory, "--no-browser"], **environment)


def wait_for_page(page, title):
    """Wait until the page with `title` has run to its end and drawn its charts."""
    page.get_by_role("heading", name=title, exact=True, level=1).wait_for()
    page.wait_for_function(
        """() => document.querySelector('[data-test-script-state=notRunning]')
            && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
            && [...document.querySelectorAll('[data-testid=stVegaLiteChart]')]
                .every(chart => chart.querySelector('.marks'))"""
    )


def open_page(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()
    wait_for_page(page, title)
