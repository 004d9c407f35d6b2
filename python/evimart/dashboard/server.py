"""Starting Streamlit behind the token."""

import html
import os
import runpy
import secrets
import sys
import tempfile
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from starlette.middleware import Middleware

from evimart.dashboard.authentication import TokenMiddleware
from evimart.errors import InputError
from evimart.paths import PROJECT_DIRECTORY
lazy from evimart.dashboard.state import open_cached_results

TOKEN_VARIABLE = "EVIMART_DASHBOARD_TOKEN"
_REDIRECT_FILE_SECONDS = 60


def serve_dashboard(output_directory: Path, port: int | None, is_headless: bool) -> None:
    """Run `streamlit run dashboards/app.py` in this process, until it is interrupted."""
    # As a flag, the address outranks an environment variable meant for another app.
    options = ["--server.address=127.0.0.1"]
    options += [f"--server.port={port}"] if port else []
    options += ["--server.headless=true"] if is_headless else []
    script = PROJECT_DIRECTORY / "dashboards" / "app.py"
    sys.argv = ["streamlit", "run", str(script), *options, "--", str(output_directory)]
    runpy.run_module("streamlit", run_name="__main__")


def build_app_options(output_directory: Path) -> dict[str, Any]:
    """Build the keyword arguments of `st.App` for the results in `output_directory`."""
    directory = output_directory.resolve()
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(32)

    @asynccontextmanager
    async def announce_url(_: st.App) -> AsyncIterator[None]:
        url, stop_event = _format_url(token), threading.Event()
        browser_thread = threading.Thread(target=_open_browser, args=[url, stop_event])
        print(f"The dashboard is at {url}", flush=True)
        if not st.get_option("server.headless"):
            browser_thread.start()
        threading.Thread(target=_preload, args=[directory]).start()
        try:
            yield
        finally:
            stop_event.set()
            if browser_thread.is_alive():
                browser_thread.join()

    return {
        "middleware": [Middleware(TokenMiddleware, token=token)],
        "lifespan": announce_url,
        # The pages learn the directory only from here, so they show nothing without the token.
        "secrets": {"evimart": {"output_directory": str(directory)}},
    }


def _open_browser(url: str, stop_event: threading.Event) -> None:
    """Open `url` through a private file, since other accounts can read a command line."""
    # A sandboxed browser can read neither /tmp nor a hidden file of the home directory.
    with tempfile.NamedTemporaryFile(
        prefix="evimart-", suffix=".html", dir=Path.home(), delete_on_close=False
    ) as file:
        file.write(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">'.encode())
        file.close()
        # webbrowser.open can block until the browser exits.
        uri = Path(file.name).as_uri()
        threading.Thread(target=webbrowser.open, args=[uri], daemon=True).start()
        stop_event.wait(_REDIRECT_FILE_SECONDS)


def _preload(output_directory: Path) -> None:
    """Open the results, and import ibis, Altair and SciPy, while the browser starts."""
    with suppress(InputError):  # the first page will show it
        open_cached_results(output_directory)
    for name in ("study", "calculator"):
        import_module(f"evimart.results.views.{name}")


def _format_url(token: str) -> str:
    base_path = st.get_option("server.baseUrlPath").strip("/")
    address = f"{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}"
    return f"http://{address}/{base_path}?{urlencode({'token': token})}"
