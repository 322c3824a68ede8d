"""However a repo changes, a build that uses the cache gives the bytes of one that does not."""

import random
import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from oxflow_brain import snapshot
from oxflow_brain.markdown.walk import walk
from oxflow_brain.settings import load_settings
from oxflow_brain.support.files import user_folder
from oxflow_wiki.building.output_folder import replacing
from oxflow_wiki.building.renderer import Renderer, Writer
from oxflow_wiki.site import Site
from oxflow_wiki.site.opening import Repo
from support import EXAMPLE, commit, write
from support import build as build_site
from support.site import files_of, recap

TEXTS = [
    "See ADR-003, Story 2.5 and Epic 1.",
    "Unlike ADR-009 and [[walnuts]], this follows [[money]].",
    "![[section-tree]]",
    "![Totals](/research/images/tree-totals.svg) and [prices](/prices.csv)",
    "[The rules](/specs/pricing-rules.md#rounding) and [a note](/knowledge/walnuts.md)",
    "```python\nprice = 8\n```",
    "## Follow-ups\n\n- [ ] Ask Mira about PR #42.",
]
NEW_FILES = {
    "decisions/0009-walnuts.md": "---\nstatus: accepted\nsupersedes: 3\n---\n# Sell walnuts\n\nThey keep.",
    "knowledge/walnuts.md": "# Money\n\nA second page with this title, about `src/money.py`.",
    "status/sessions/2026-12-12-more-zoe.md": recap(author="zoe", branch="feat/2-5-feed", tldr="By ADR-005."),
    "team/devs/noor.md": "# Noor\n\nWorks on the offline app.",
    "prices.csv": "item,pence\nwalnut,8\n",
    "overrides/oxflow/row.html": "<li>{{ record.title }} of {{ site.brain.of_kind(record.kind) | length }}</li>",
}


def build(root, out, repo=None, profile="team"):
    """The wiki without a theme. Pass one `repo` again and again to build as `serve` and MCP load."""
    site = Site((repo or Repo()).open(load_settings(root)).load(), profile, overrides=root / "overrides")
    with replacing(out, sources=[]) as draft:
        draft.kept = Writer(Renderer(site, lambda page, content: content), draft.folder, out).write()
        write(draft.folder, {"404.html": "", "assets/javascripts/bundle.js": ""})
    return files_of(out)


def cached_bytes():
    return b"".join(files_of(user_folder()).values())


class Editor:
    def __init__(self, root, seed):
        self.root, self.rng, self.hidden = root, random.Random(seed), set()
        self.marked = {}

    def change(self):
        path = self.rng.choice(sorted(self.root.rglob("*.md")))
        ordinary = [self.append, self.append, self.retitle, self.restate, self.add, self.add]
        self.rng.choice([*ordinary * 2, self.rename, self.delete, self.hide_file, self.hide_word, self.show])(path)

    def replace(self, path, pattern, new):
        path.write_text(re.sub(pattern, new, path.read_text(), count=1, flags=re.M))

    def append(self, path):
        word = self.marked[path] = f"quokka{self.rng.getrandbits(40):x}"
        self.replace(path, r"\Z", f"\n\n{self.rng.choice(TEXTS)}\n\nADR-002 has a {word}.\n")

    def retitle(self, path):
        self.replace(path, r"^(# (?!TL;DR).*)", r"\1 again")

    def restate(self, path):
        status = self.rng.choice(["done", "review", "blocked"])
        self.replace(path, r"^(status|author): .*", self.rng.choice([f"status: {status}", "author: noor"]))
        self.replace(
            next(self.root.rglob("sprint-status.yaml")), rf"(  {self.rng.randint(1, 4)}-1-.*): .*", rf"\1: {status}"
        )

    def add(self, _):
        write(self.root, dict([self.rng.choice(sorted(NEW_FILES.items()))]))

    def rename(self, path):
        self.marked.pop(path, None)
        path.rename(path.with_stem(f"{path.stem}-moved"))

    def delete(self, _):
        self.take_marked().unlink()

    def hide_file(self, _):
        self.replace(self.take_marked(), r"\A(---\n)?", lambda start: "---\nprivate: true\n" + "---\n" * (not start[1]))

    def hide_word(self, _):
        path = self.take_marked()
        path.write_text(re.sub(r"quokka\w+", r"<private>\g<0></private>", path.read_text()))

    def show(self, _):
        for path in self.root.rglob("*.md"):
            if "private: true\n" in (text := path.read_text()):
                self.hidden -= set(re.findall(r"quokka\w+", text))
                self.replace(path, "private: true\n", "")

    def take_marked(self):
        """A file with a word of its own, which from now on must be nowhere."""
        if not self.marked:
            self.append(self.rng.choice(sorted(self.root.rglob("*.md"))))
        path = self.rng.choice(sorted(self.marked))
        self.hidden.add(self.marked.pop(path))
        return path


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "profile"), [(1, "team"), (2, "team"), (3, "stakeholder")])
def test_after_random_changes_a_rebuild_equals_a_cold_one(tmp_path, seed, profile):
    root = shutil.copytree(EXAMPLE, tmp_path / "repo")
    editor, left_open = Editor(root, seed), Repo(cached=False)
    for step in range(10):
        cold = build(root, tmp_path / f"cold{step}", Repo(cached=False), profile)
        assert build(root, tmp_path / "site", profile=profile) == cold
        assert build(root, tmp_path / "served", left_open, profile) == cold
        assert [word for word in editor.hidden if word.encode() in cached_bytes()] == []
        for _ in range(editor.rng.randint(1, 3)):
            editor.change()


def test_a_fresh_checkout_with_the_cache_parses_nothing_again(tmp_path, monkeypatch):
    monkeypatch.setenv("OXFLOW_CACHE_DIR", str(tmp_path / "cache"))
    first = build(shutil.copytree(EXAMPLE, tmp_path / "a/repo"), tmp_path / "a/site")
    monkeypatch.setattr("oxflow_brain.loading.parsing.read_data", None)
    assert build(shutil.copytree(EXAMPLE, tmp_path / "b/repo"), tmp_path / "b/site") == first


def test_a_later_build_reads_no_chat_again(tmp_path, monkeypatch):
    monkeypatch.setenv("OXFLOW_CACHE_DIR", str(tmp_path / "cache"))
    files = {
        "epics.md": "## Epic 1: Shop\n\n### Story 1.1: Sell\n",
        "status/sessions/2026-04-01-a-ada.md": recap(session_id="s1"),
        "status/sessions/html/s1.html": '<div class="user">A quokka?</div>',
    }
    first = build(commit(tmp_path / "a/repo", files, date="2026-04-01"), tmp_path / "a/site")
    assert any(b"quokka" in data for path, data in first.items() if path.startswith("search/chats/"))
    monkeypatch.setattr("oxflow_brain.queries.search.indexing.read_messages", None)
    assert build(tmp_path / "a/repo", tmp_path / "b/site") == first


def test_a_build_and_a_command_keep_what_the_other_stored(tmp_path):
    def stored():
        (file,) = user_folder().glob("repos/*.sqlite")
        with closing(sqlite3.connect(file)) as database:
            return file, sorted(database.execute("SELECT path, step, inputs FROM results"))

    files = {"status/sessions/2026-04-01-a-ada.md": recap(session_id="s1"), "status/sessions/html/s1.html": "<p>Hi"}
    build_site(root := write(tmp_path / "repo", files), tmp_path / "site")
    first = stored()
    Repo().open(load_settings(root)).load()
    assert stored() == first
    build_site(root, tmp_path / "site")
    assert stored() == first


def test_a_chat_leaves_the_cache_with_its_recap(tmp_path):
    path = "status/sessions/2026-04-01-a-ada.md"
    files = {path: recap(session_id="s1"), "status/sessions/html/s1.html": '<div class="user">A quokka?</div>'}
    build(root := write(tmp_path / "repo", files), tmp_path / "site")
    assert b"quokka" in cached_bytes()
    Repo().open(load_settings(write(root, {path: recap(session_id="s1", private="true")}))).load()
    assert b"quokka" not in cached_bytes()


def test_a_build_parses_a_recap_once_and_the_next_one_not_at_all(tmp_path, monkeypatch):
    parsed = []
    for module in ("reading.files", "markdown.document"):
        monkeypatch.setattr(f"oxflow_brain.{module}.walk", lambda text, line: parsed.append(text) or walk(text, line))
    root = write(tmp_path / "repo", {"status/sessions/2026-04-01-a-ada.md": recap(tldr="A quokka, by ADR-001.")})
    build(root, tmp_path / "site")
    build(write(root, {"decisions/0001-a.md": "# A"}), tmp_path / "site")
    assert sum("quokka" in text for text in parsed) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"notes/plan.md": "---\nprivate: true\n---\n# Plan\n\nBuy a quokka, by ADR-001."},
        {"notes/plan.md": "# Plan\n\n<private>Buy a quokka, by ADR-001.</private>"},
        {"oxflow.toml": 'exclude = ["notes/"]'},
        {"oxflow.toml": '[privacy]\npatterns = ["quokka"]'},
    ],
    ids=["a file", "a span", "an exclusion", "a pattern"],
)
def test_what_turns_private_leaves_the_cache_at_the_next_command(tmp_path, change):
    files = {"notes/plan.md": "# Plan\n\nBuy a quokka, by ADR-001.", "decisions/0001-a.md": "# A"}
    build(root := write(tmp_path / "repo", files), tmp_path / "site")
    assert b"quokka" in cached_bytes()
    Repo().open(load_settings(write(root, change))).load()
    assert b"quokka" not in cached_bytes()


@pytest.mark.parametrize(
    "change",
    [{"notes/plan.md": "---\nprivate: true\n---\nBuy a quokka."}, {"oxflow.toml": 'exclude = ["notes/"]'}],
    ids=["a file", "an exclusion"],
)
def test_a_build_deletes_the_snapshot_only_once_something_has_turned_private(tmp_path, change):
    settings = load_settings(root := write(tmp_path / "repo", {"notes/plan.md": "Buy a quokka.", "README.md": "# A"}))
    snapshot.make(settings, {})
    build_site(write(root, {"README.md": "# B"}), tmp_path / "site")
    assert b"quokka" in snapshot.location(settings).read_bytes()
    build_site(write(root, change), tmp_path / "site")
    assert not snapshot.location(settings).exists()


def test_an_edit_to_the_footnote_of_a_title_reaches_the_page_and_the_search(tmp_path):
    for note in "ab":
        text = f"# Money[^{note}]\n\nIn pence[^b].\n\n[^a]: One.\n\n[^b]: Two."
        site = build(root := write(tmp_path / "repo", {"decisions/0001-a.md": text}), tmp_path / "site")
    assert site == build(root, tmp_path / "cold", Repo(cached=False))
    assert b"Two." in site["decision/001/index.html"]


@pytest.mark.parametrize(
    ("before", "after", "key"),
    [
        ("[oxflow]", "[oxflow: {mount: wiki}]", "doc/notes/plan"),
        ("[blog: {draft: true}, oxflow]", "[blog, oxflow]", "doc/docs/blog/posts/soon"),
    ],
    ids=["a mount", "a blog's drafts"],
)
def test_a_repo_that_is_left_open_follows_mkdocs_yml(tmp_path, before, after, key):
    files = {"notes/plan.md": "# Plan", "docs/blog/posts/soon.md": "---\ndraft: true\n---\n# Soon"}
    root, repo = write(tmp_path / "repo", files), Repo()

    def records(plugins):
        write(root, {"mkdocs.yml": f"site_name: Shop\nplugins: {plugins}"})
        return repo.open(load_settings(root)).load().records

    assert key in records(before)
    assert key not in records(after)


def test_a_story_that_another_file_makes_private_leaves_the_cache(tmp_path):
    story = "## Epic 1: Shop\n\n### Story 1.1: Sell\n\n### Story 1.2: Buy a quokka\n\nBuy a quokka.\n"
    build(root := commit(tmp_path / "repo", {"epics.md": story}, date="2026-04-01"), tmp_path / "site")
    assert b"quokka" in cached_bytes()
    build(write(root, {"stories/1-2-buy.md": "---\nprivate: true\n---\n# Story 1.2: Buy"}), tmp_path / "site")
    assert b"quokka" not in cached_bytes()


def test_a_kept_file_survives_where_the_old_site_spells_its_name_in_another_case(tmp_path):
    out = write(tmp_path / "site", {".built-by-oxflow": "doc/Plan/index.html", "doc/Plan/index.html": "Plan"})
    if not (out / "doc/plan").exists():
        (out / "doc/plan").symlink_to("Plan")  # As macOS and Windows see it.
    with replacing(out, sources=[]) as draft:
        draft.kept = {"doc/plan/index.html"}
    assert files_of(out)["doc/plan/index.html"] == b"Plan"


def test_a_hook_that_reads_the_finished_site_finds_the_unchanged_pages_too(tmp_path):
    hook = """
        from pathlib import Path

        def on_post_build(config):
            site = Path(config.site_dir)
            (site / "count.txt").write_text(str(len(list(site.rglob("*.html")))))
    """
    config = "site_name: Shop\ntheme: material\nplugins: [oxflow]\nhooks: [count.py]"
    root = write(tmp_path / "repo", {"mkdocs.yml": config, "count.py": hook, "decisions/0001-a.md": "# A"})
    first = files_of(build_site(root, tmp_path / "site"))
    assert files_of(build_site(root, tmp_path / "site")) == first


def test_builds_into_one_folder_take_turns(tmp_path):
    out, marks = tmp_path / "site", {"404.html": "", "sitemap.xml": ""}

    def second():
        with replacing(out, sources=[]) as draft:
            write(draft.folder, marks | {"second.html": ""})

    with ThreadPoolExecutor(1) as threads, replacing(out, sources=[]) as draft:
        write(draft.folder, marks)
        waiting = threads.submit(second)
        assert not wait([waiting], timeout=0.3).done
    assert files_of(out).keys() == {*marks, "second.html", ".built-by-oxflow"}
