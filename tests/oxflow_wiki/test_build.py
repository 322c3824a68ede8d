import gzip
import json
import os
import random
import re
import shutil

import pytest
from platformdirs import user_cache_path

from support import EXAMPLE, build, commit, run, shared, write
from support.site import dead_links, files_of, recap
from support.small_repo import DOCS

KEY = "ghp_" + "Zq7" * 4 + "k9Xw2LmN4pRt6VbY8cDf1GhJ"


def test_every_link_in_the_sample_leads_somewhere(example_site):
    assert dead_links(example_site) == []


@pytest.mark.parametrize(
    "name",
    ["HarshJudge", "adk-secure-sessions", "aiforge", "govuk-aws", "hyades", "log4brains", "madr", "vibepdf", "wllr"],
)
def test_a_real_repo_builds_with_no_configuration_and_no_dead_link(name, tmp_path):
    assert dead_links(build(shared(f"repos/{name}"), tmp_path)) == []


def test_the_sitemap_lists_every_page(tmp_path):
    site = build(EXAMPLE, tmp_path, "--site-url", "https://example.com/wiki")
    pages = {name.removesuffix("index.html") for name in files_of(site) if name.endswith("index.html")}
    assert set(re.findall("<loc>https://example.com/wiki/(.*?)</loc>", (site / "sitemap.xml").read_text())) == pages


def test_two_builds_give_the_same_bytes_and_change_no_source(tmp_path):
    repo = shutil.copytree(EXAMPLE, tmp_path / "repo")
    for seed in "12":
        run("oxflow-wiki", "build", repo, "--out", tmp_path / seed, env={"PYTHONHASHSEED": seed, "TZ": f"UTC-{seed}1"})
    assert files_of(tmp_path / "1") == files_of(tmp_path / "2")
    assert files_of(repo) == files_of(EXAMPLE)


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_build_after_edits_reuses_pages_and_equals_a_cold_one(tmp_path):
    repo, site = write(tmp_path / "repo", DOCS), tmp_path / "site"
    untouched = build(repo, site) / "session/2026-11-04-first-form-mira/index.html"
    before = untouched.stat().st_mtime_ns
    replace_in(repo / "decisions/0003-use-ltree.md", "Use ltree", "Use paths")
    replace_in(repo / "decisions/0005-decimal-rates.md", "status: accepted", "status: deprecated")
    (repo / "status/reviews/42-accept.md").unlink()
    write(repo, {"status/sessions/2026-12-11-more-ada.md": recap(branch="feat/1-3-nested-sections", tldr="ADR-005.")})
    (site / "decision/006/index.html").write_text("damaged")
    assert files_of(build(repo, site)) == files_of(build(repo, tmp_path / "cold", "--no-cache"))
    assert untouched.stat().st_mtime_ns == before
    assert not (site / "review/42").exists()


def test_a_damaged_cache_is_ignored(tmp_path):
    repo = write(tmp_path / "repo", {"README.md": "# Shop\n\nSells walnuts."})
    before = files_of(build(repo, tmp_path / "site"))
    assert files_of(user_cache_path("oxflow"))
    for name, data in files_of(user_cache_path("oxflow")).items():
        (user_cache_path("oxflow") / name).write_bytes(data.replace(b"walnuts", b"peanuts")[:-9] + b"damaged")
    assert files_of(build(repo, tmp_path / "site")) == before


def test_a_planted_private_word_or_secret_is_in_no_output_file(tmp_path):
    repo, rng = shutil.copytree(EXAMPLE, tmp_path / "repo"), random.Random(3)
    plants = ["<private>zanzibar</private>", "<private>\n# zanzibar\n</private>", KEY]
    for path in sorted(path for path in repo.rglob("*") if path.suffix in (".md", ".svg", ".html")):
        words = path.read_text().split(" ")
        outside_code = [i for i in range(len(words)) if " ".join(words[:i]).count("`") % 2 == 0]
        words.insert(rng.choice(outside_code), rng.choice(plants))
        path.write_text(" ".join(words))
    write(repo, {"specs/zanzibar.md": "---\nprivate: true\n---\n# Zanzibar\n![](../research/zanzibar.png)"})
    write(repo, {"research/zanzibar.png": b"\0zanzibar"})
    outputs = files_of(build(repo, tmp_path / "site")) | files_of(user_cache_path())
    for name, data in outputs.items():
        text = (name.encode() + (gzip.decompress(data) if name.endswith(".gz") else data)).lower()
        assert b"zanzibar" not in text, name
        assert KEY[4:].lower().encode() not in text, name


@pytest.mark.parametrize(
    ("out", "cause"),
    [(".", "sources"), ("..", "sources"), ("decisions", "not a built site"), ("README.md", "is a file")],
)
def test_out_refuses_a_folder_that_is_no_site(tmp_path, out, cause):
    repo = write(tmp_path / "repo", {"README.md": "# Shop", "decisions/0001-a.md": "# A"})
    before = files_of(repo)
    assert cause in run("oxflow-wiki", "build", repo, "--out", repo / out, expect=2).stderr
    assert files_of(repo) == before


def test_out_refuses_a_site_that_someone_saved_notes_in(tmp_path):
    repo = write(tmp_path / "repo", {"README.md": "# Shop"})
    site = write(build(repo, tmp_path / "site"), {"notes/idea.md": "Mine"})
    assert "holds sources" in run("oxflow-wiki", "build", repo, "--out", site, expect=2).stderr


def test_a_failed_build_leaves_the_previous_site(tmp_path):
    repo = write(tmp_path / "repo", {"README.md": "# Shop"})
    before = files_of(write(build(repo, tmp_path / "site"), {".nojekyll": ""}))
    write(repo, {"README.md": "# Shop\n\n[Gone](gone.md)"})
    assert "README.md:3" in run("oxflow-wiki", "build", repo, "--out", tmp_path / "site", "--strict", expect=1).stderr
    write(repo, {"overrides/oxflow/record.html": "{% if %}"})
    failed = run("oxflow-wiki", "build", repo, "--out", tmp_path / "site", expect=1)
    assert "record.html:1" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert files_of(tmp_path / "site") == before


def test_the_default_site_folder_is_not_read_back(tmp_path):
    write(tmp_path, {"README.md": "# Shop"})
    for _ in range(2):
        assert re.fullmatch(
            r"Built \d+ pages from 1 record in .* MB\)\.\n", run("oxflow-wiki", "build", tmp_path).stdout
        )
    assert len(json.loads((tmp_path / "site/registry.json").read_text())["records"]) == 1


def test_bad_settings_are_wrong_usage(tmp_path):
    write(tmp_path, {"oxflow.toml": "[site]\nmax_mb = 'big'"})
    assert "oxflow.toml:2" in run("oxflow-wiki", "build", tmp_path, expect=2).stderr


def test_the_oldest_chats_beyond_the_size_budget_are_offered_from_the_repo(tmp_path):
    files = {"oxflow.toml": '[site]\nmax_mb = 4\nsource_url = "https://git.example.com/docs"'}
    for day in "123":
        files[f"status/sessions/2026-04-0{day}-a-ada.md"] = recap(session_id=f"chat{day}")
        files[f"status/sessions/html/chat{day}.html"] = os.urandom(1_100_000).hex(" ", 2)
    done = run("oxflow-wiki", "build", write(tmp_path, files))
    site = files_of(tmp_path / "site")
    assert "did not fit the size budget" in done.stdout
    assert sum(map(len, site.values())) <= 4_000_000
    assert "session/2026-04-03-a-ada/chat.html.gz" in site
    assert "session/2026-04-01-a-ada/chat.html.gz" not in site
    assert (
        b"https://git.example.com/docs/raw/HEAD/status/sessions/html/chat1.html"
        in site["session/2026-04-01-a-ada/chat.html"]
    )


def test_a_misplaced_exclusion_stops_the_build(tmp_path):
    write(tmp_path, {"oxflow.toml": '[code]\nexclude = ["hr/"]', "hr/pay.md": "# Pay"})
    for command in ("build", "check"):
        assert "at the top of the file" in run("oxflow-wiki", command, tmp_path, expect=2).stderr
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(("status", "is_published"), [("proposed", False), ("rejected", False), ("accepted", True)])
def test_stakeholders_get_a_reviews_proposal_only_once_it_is_accepted(tmp_path, status, is_published):
    files = {
        "decisions/0001-globex.md": f"---\nstatus: {status}\npr_number: 3\n---\n# Stream for Globex\n\nGlobex is big.",
        "decisions/0002-ours.md": "---\nstatus: proposed\n---\n# A person's idea\n\nSee [Stream for Globex]"
        "(0001-globex.md) and [[0001-globex]].",
    }
    commit(repo := tmp_path / "repo", files)
    run("oxflow-wiki", "build", repo, "--profile", "stakeholder")
    site = files_of(repo / "site")
    assert "decision/002/index.html" in site
    assert any(b"globex" in data.lower() for data in site.values()) == is_published
