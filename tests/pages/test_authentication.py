"""Nothing is served without the token. Each test talks only to the servers that it started."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.pages.browser import open_page, start_server, wait_for_page
from tests.support import ROOT

TOKEN = "a fixed/token&é"
PATHS = ["/", "/search", "/_stcore/health", "/media/a.csv", "/favicon.png", "/?token=wrong"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def url(home):
    """Start `streamlit run` with a browser that logs its command line, and yield the URL."""
    script = home / "browser"
    script.write_text('#!/bin/sh\ncd && echo "$@" > partial && mv partial arguments\n')
    script.chmod(0o700)
    arguments = ["streamlit", "run", ROOT / "dashboards" / "app.py", "--server.headless=false"]
    environment = {"BROWSER": str(script), "HOME": str(home), "EVIMART_DASHBOARD_TOKEN": TOKEN}
    with start_server([*arguments, "--", home], **environment) as url:
        deadline = time.monotonic() + 60
        while not (home / "arguments").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        yield url
    assert not list(home.glob("*.html"))


@pytest.fixture
def other_server():
    """Yield the URL of a mock server on another port, and the headers that it has received."""
    received_headers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            received_headers.append(self.headers)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", received_headers
        server.shutdown()


def open_session():
    session = requests.Session()
    session.trust_env = False  # no proxy
    return session


def open_socket(base_url, **options):
    address = f"{base_url.replace('http:', 'ws:')}_stcore/stream"
    return connect(address, subprotocols=["streamlit"], proxy=None, **options)


def test_the_browser_is_opened_through_a_private_file(url, home, browser):
    uri = (home / "arguments").read_text().strip()
    assert Path.from_uri(uri).stat().st_mode & 0o777 == 0o600
    with browser.new_page() as page:
        page.goto(uri, wait_until="commit")
        wait_for_page(page, "No results yet")


def test_every_request_without_the_token_or_the_cookie_is_refused(url):
    base_url, session = open_session().get(url).url, open_session()
    assert urlsplit(url).hostname == "127.0.0.1"
    for prefix in (url.partition("/?")[0], base_url.removesuffix("/")):
        assert {session.get(prefix + path).status_code for path in PATHS} == {403}
        assert session.put(f"{prefix}/_stcore/upload_file/a/b", b"x").status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(f"{prefix}/")


def test_the_token_sets_a_cookie_that_only_this_origin_may_use(url):
    response = (session := open_session()).get(url)
    assert "HttpOnly" in response.history[0].headers["set-cookie"]
    health = f"{response.url}_stcore/health"
    assert session.get(health).status_code == 200
    assert session.get(health, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in session.cookies.items())}
    with open_socket(response.url, additional_headers=cookie):
        pass
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(response.url, additional_headers=cookie, origin="http://127.0.0.1:1")


def test_a_server_on_another_port_receives_no_secret(url, browser, other_server):
    other_url, received_headers = other_server
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url)
        open_page(page, "Search")
        base_path = urlsplit(page.url).path.split("/")[1]
        [secret] = [cookie["value"] for cookie in context.cookies() if cookie["httpOnly"]]
        # As a link on the page would, so that the browser may send a referrer.
        page.evaluate("url => { location.href = url }", other_url)
        page.wait_for_url(f"{other_url}/")
        page.goto(f"{other_url}/search")
        visible = " ".join([*map(str, received_headers), page.evaluate("document.cookie")])
    assert len(received_headers) >= 2
    assert not [value for value in (secret, base_path, "token") if value in visible]


def test_a_fixed_token_gives_a_bookmark_and_each_page_can_be_reloaded(url, browser):
    origin, query = url.split("/?")
    assert query == "token=a+fixed%2Ftoken%26%C3%A9"
    with browser.new_page() as page:
        page.goto(f"{origin}/search?{query}")
        wait_for_page(page, "Search")
        page.reload()
        wait_for_page(page, "Search")
        page.get_by_role("link", name="Start", exact=True).click()
        wait_for_page(page, "No results yet")
        page.reload()
        wait_for_page(page, "No results yet")
        assert "token" not in page.url
