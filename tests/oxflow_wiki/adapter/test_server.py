import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

import pytest
from mkdocs.livereload import LiveReloadServer
from playwright.sync_api import expect

from oxflow_brain import snapshot
from oxflow_brain.settings import load_settings
from oxflow_wiki.adapter.server import _rebuild
from support import commit, run, write
from support.small_repo import DOCS

pytestmark = pytest.mark.slow

SLOW = 60_000


@contextmanager
def serving(repo, *command):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen([word.format(port=port) for word in command], cwd=repo)
    try:
        while server.poll() is None:
            try:
                get(f"http://127.0.0.1:{port}/")
                break
            except URLError:
                time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/"
    finally:
        server.terminate()
        server.wait()


def get(url):
    with urlopen(url, timeout=60) as response:
        return response.read().decode()


def wait_until(condition):
    deadline = time.monotonic() + SLOW / 1000
    while True:
        with suppress(HTTPError):
            if condition():
                return
        assert time.monotonic() < deadline
        time.sleep(0.1)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_to_a_recap_or_the_tracker_reloads_the_page(tmp_path, page):
    repo = write(tmp_path / "repo", DOCS)
    write(repo, {"mkdocs.yml": "site_name: Sample\ntheme: material\nplugins: [oxflow]", "docs/.keep": ""})
    with serving(repo, "mkdocs", "serve", "--dev-addr", "127.0.0.1:{port}") as url:
        page.goto(f"{url}session/2026-11-10-sections-on-ltree-ada/")
        edit(
            repo / "status/sessions/2026-11-10-sections-on-ltree-ada.md",
            "# TL;DR\n",
            "# TL;DR\n\nWalnuts, by ADR-006.\n",
        )
        expect(page.locator("article")).to_contain_text("Walnuts", timeout=SLOW)
        assert "Walnuts" in get(f"{url}decision/006/")
        page.goto(f"{url}search/?q=walnuts")
        expect(page.locator("article")).to_contain_text("Move the section tree to ltree", timeout=SLOW)

        page.goto(f"{url}story/2.5/")
        edit(repo / "implementation-artifacts/sprint-status.yaml", ": blocked", ": done")
        expect(page.locator(".ox-head .ox-status")).to_have_text("Done", timeout=SLOW)


def test_the_command_serves_a_repo_with_no_configuration(tmp_path, page):
    write(tmp_path, {"README.md": "# Shop\n\n![Logo](logo.svg)", "logo.svg": "<svg/>", "unused.svg": "<svg/>"})
    with serving(tmp_path, "oxflow-wiki", "serve", "--port", "{port}") as url:
        assert "assets/files/logo.svg" in get(f"{url}doc/README")
        assert get(f"{url}assets/files/logo.svg") == "<svg/>"
        with pytest.raises(HTTPError, match="404"):
            get(f"{url}assets/files/unused.svg")
        assert "in use" in run("oxflow-wiki", "serve", tmp_path, "--port", url.split(":")[2][:-1], expect=1).stderr

        page.goto(url)
        write(tmp_path, {"decisions/0001-walnuts.md": "# Sell walnuts"})
        expect(page.locator("article")).to_contain_text("Sell walnuts", timeout=SLOW)


def test_the_server_deletes_a_snapshot_that_holds_what_has_turned_private(tmp_path):
    settings = load_settings(write(tmp_path, {"README.md": "# Shop", "notes/plan.md": "Buy a quokka."}))
    snapshot.make(settings, {})
    with serving(tmp_path, "oxflow-wiki", "serve", "--port", "{port}"):
        assert b"quokka" in snapshot.location(settings).read_bytes()
        write(tmp_path, {"notes/plan.md": "---\nprivate: true\n---\nBuy a quokka."})
        wait_until(lambda: not snapshot.location(settings).exists())


def test_the_server_recovers_from_a_rebuild_that_failed(tmp_path, capfd):
    config = "site_name: Shop\ntheme: material\nplugins: [oxflow]"
    write(tmp_path, {"mkdocs.yml": config, "docs/index.md": "# Shop", "README.md": "# Shop"})
    with serving(tmp_path, "mkdocs", "serve", "--strict", "--dev-addr", "127.0.0.1:{port}") as url:
        write(tmp_path, {"README.md": "# Shop\n\n[Gone](gone.md)"})
        wait_until(lambda: "Strict mode stops" in capfd.readouterr().err)
        write(tmp_path, {"README.md": "# Shop\n\nMended."})
        assert "Mended." in get(f"{url}doc/README/")


def test_the_server_follows_renames_folders_commits_and_mended_settings(tmp_path, capfd):
    docs = commit(tmp_path / "docs", {"decisions/0001-a.md": "# Nuts"}, date="2026-04-01")
    code = commit(tmp_path / "code", {"a.py": ""})
    with serving(docs, "oxflow-wiki", "serve", "--port", "{port}") as url:
        write(tmp_path, {"saved": "# Walnuts"}).joinpath("saved").replace(docs / "decisions/0001-a.md")
        wait_until(lambda: "Walnuts" in get(f"{url}decision/001/"))

        write(docs, {"notes/new/plan.md": "# Hazels\n\nBy ADR-001."})
        wait_until(lambda: "Hazels" in get(f"{url}decision/001/"))
        commit(docs, date="2026-05-06")
        wait_until(lambda: "2026-05-06" in get(f"{url}doc/notes/new/plan/"))
        shutil.rmtree(docs / "notes")
        wait_until(lambda: "Hazels" not in get(f"{url}decision/001/"))

        write(docs, {"oxflow.toml": "[code"})
        wait_until(lambda: "oxflow.toml" in capfd.readouterr().err)
        write(docs, {"oxflow.toml": '[code]\npath = "../code"\n[site]\nname = "Orchard"'})
        wait_until(lambda: "Orchard" in get(url))
        commit(code, {"a.py": "1"}, message="Crack them, as ADR-001 says")
        wait_until(lambda: "Crack them" in get(f"{url}decision/001/"))


@pytest.mark.parametrize("watched", ["mkdocs.yml", "docs"])
def test_a_rebuild_starts_whether_mkdocs_watches_a_file_or_a_folder(tmp_path, watched):
    write(tmp_path, {"mkdocs.yml": "", "docs/index.md": ""})
    rebuilt = threading.Event()
    server = LiveReloadServer(rebuilt.set, "127.0.0.1", 0, str(tmp_path))
    server.watch(str(tmp_path / watched))
    threading.Thread(target=server.serve, daemon=True).start()
    try:
        _rebuild(server)
        assert rebuilt.wait(SLOW / 1000)
        wait_until(server.serve_thread.is_alive)
    finally:
        server.shutdown(wait=True)
