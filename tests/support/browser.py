"""A real Chromium, and a static host that serves sites under a sub-path as GitHub Pages does."""

import re
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

import pytest

from support import EXAMPLE, build, program, serving, write
from support.small_repo import DOCS

SUB_PATH = "/team/wiki/"


class _Pages(SimpleHTTPRequestHandler):
    """Answers an unknown path with the 404 page at the top, and lets a browser keep a file for ten minutes."""

    def do_GET(self):
        self.server.requests.append(f"{self.requestline}\n{self.headers}")
        if status := self.server.trouble():
            return self._answer(status, {})
        path = urlsplit(self.path).path
        file = Path(self.translate_path(path.removeprefix(SUB_PATH[:-1]) if path.startswith(SUB_PATH) else "/missing"))
        if file.is_dir() and not path.endswith("/"):
            return self._answer(301, {"Location": f"{path}/"})
        file, status = (file / "index.html" if file.is_dir() else file), 200
        if not file.is_file():
            file, status = Path(self.directory, "404.html"), 404
        body = file.read_bytes() if file.is_file() else b""
        headers = {"Content-Type": self.guess_type(file)}
        if status == 200:
            headers |= {"ETag": f'"{crc32(body)}"', "Cache-Control": "max-age=600"}
            if self.headers["If-None-Match"] == headers["ETag"]:
                return self._answer(304, headers)
        return self._answer(status, headers | {"Content-Length": len(body)}, body)

    do_HEAD = do_GET  # noqa: N815

    def _answer(self, status, headers, body=b""):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *args):
        pass


@contextmanager
def hosted(site, requests=None, trouble=lambda: None):
    """Yield the address of `site`, which ends in a slash. `requests` is a list that gets the text of each one.

    `trouble` is called before each answer. It may give the status to answer with.
    """
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(_Pages, directory=site))) as server:
        server.trouble = trouble
        server.requests = [] if requests is None else requests
        yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"


@pytest.fixture(scope="session")
def example_site(tmp_path_factory):
    """For what holds of any site. A test that relies on wording takes `small_url`, or writes its own files."""
    return build(EXAMPLE, tmp_path_factory.mktemp("example") / "site")


@pytest.fixture(scope="session")
def example_url(example_site):
    with hosted(example_site) as url:
        yield url


@pytest.fixture(scope="session")
def small_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    with hosted(build(write(folder / "repo", DOCS), folder / "site")) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    # Per module, because Playwright holds the thread's event loop while it runs.
    chromium = program("chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # The default of 5 seconds runs out on a busy machine.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script error. Requests to other hosts are stopped and listed in `page.outside`."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    tab = context.new_page()
    tab.outside, errors, failures = [], [], []

    def stop(route):
        tab.outside.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", stop)
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("requestfailed", lambda request: failures.append(request.failure or ""))
    yield tab
    context.close()
    # A test may stop its server while the page is still fetching its scripts.
    was_cut_off = any(re.search("ERR_CONNECTION_|ERR_EMPTY_RESPONSE|ERR_CONTENT_LENGTH", it) for it in failures)
    assert not [error for error in errors if not (was_cut_off and "Failed to fetch" in error.message)]
