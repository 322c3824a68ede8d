import gzip
import json

import pytest

from oxflow_brain.support.errors import OxflowError
from support.site import Html, Wiki, recap

FIRST, SECOND = "session/2026-04-20-try-ltree-ada/", "session/2026-04-21-move-sections-bo/"
REPO = {
    "oxflow.toml": '[code]\nurl = "https://git.example.com/app.git"',
    "README.md": "# Shop\n\nSells things.\n",
    "epics.md": "## Epic 8: Export\n\nGet data out.\n\n### Story 8.2: As CSV\n\n### Story 8.3: As PDF\n",
    "sprint-status.yaml": "development_status:\n  epic-8: in-progress\n  8-2-csv: done\n  8-3-pdf: backlog\n",
    "decisions/0002-closure.md": "---\nstatus: superseded by ADR-003\n---\n# Use a closure table\n",
    "decisions/0003-use-ltree.md": "---\nstatus: Approved after the spike\ndate: 2026-04-20\n---\n# Use ltree\n",
    "status/sessions/2026-04-20-try-ltree-ada.md": recap(
        branch="feat/8-2-csv",
        session_id="abc",
        duration_min=135,
        cost_usd="$1.8",
        files="src/tree/__init__.py, src/tree/move.py",
        delta="decisions/0003-use-ltree.md",
    ),
    "status/sessions/2026-04-21-move-sections-bo.md": recap(
        author="bo", branch="feat/8-2-csv", tldr="Kept to ADR-003."
    ),
    "status/sessions/html/abc.html": "<p>Chat</p>",
    "status/reviews/42-csv.md": (
        "---\nauthor: cy\npr_number: 42\nbranch: feat/8-2-csv\n---\n"
        "# TL;DR\n\nFine.\n\n# Decisions validated\n\n- ADR-003\n"
    ),
    "team/devs/ada.md": "# Ada\n\nLikes trees.\n",
}


@pytest.fixture
def wiki(tmp_path):
    return Wiki(tmp_path, REPO)


def in_order(page, *texts):
    places = [Html(page).text.index(text) for text in texts]
    return places == sorted(places)


def test_home_says_what_the_project_is_and_where_to_start(wiki):
    assert in_order(wiki[""], "Sells things.", "Epic 8 Export", "1 of 2 done", "ADR-003 Use ltree", "Latest recaps")
    assert "ADR-002" not in Html(wiki[""]).text.partition("Latest")[0]


def test_an_epic_has_a_board_and_all_the_work_on_its_stories(wiki):
    page = wiki["epic/8/"]
    assert in_order(
        page, "Backlog", "Story 8.3", "Done", "Story 8.2", "Get data out.", "Use ltree", "PR #42", "Try ltree"
    )
    assert "People ada, bo, cy" in Html(page).text.replace("Peopleada", "People ada")


def test_a_story_shows_its_chain_in_time_order(wiki):
    assert in_order(wiki["story/8.2/"], "How it was built", "Try ltree", "Use ltree", "Move sections", "PR #42")


def test_a_recap_shows_its_facts_and_what_followed(wiki):
    page = Html(wiki[FIRST])
    assert all(fact in page.text for fact in ("Try ltree", "feat/8-2-csv", "2 h 15 min", "$1.80", "20 Apr 2026"))
    assert page.links["Full chat ↗"] == f"../../{FIRST}chat.html"
    assert page.links["Story 8.2 As CSV"] == "../../story/8.2/"
    assert "../../review/42/" in page.links.values()
    assert "Full chat" not in wiki[SECOND]


def test_a_recaps_files_link_to_their_history_and_to_the_code(wiki):
    links = Html(wiki[FIRST]).links
    assert links["src/tree/__init__.py"] == "../../files/?path=src/tree/__init__.py"
    assert links["↗"] == "https://git.example.com/app/blob/main/src/tree/__init__.py"


def test_notes_among_the_files_are_kept(tmp_path):
    wiki = Wiki(tmp_path, {"status/sessions/2026-04-20-a-ada.md": recap(files="- `src/a.py` now retries twice")})
    assert "now retries twice" in wiki["session/2026-04-20-a-ada/"]


def test_a_review_links_its_pull_request_recaps_and_decisions(wiki):
    links = Html(wiki["review/42/"]).links
    assert links["Pull request ↗"] == "https://git.example.com/app/pull/42"
    assert {f"../../{FIRST}", f"../../{SECOND}", "../../decision/003/"} <= set(links.values())


def test_a_decision_shows_its_origin_and_its_authors_own_status(wiki):
    page = wiki["decision/003/"]
    assert in_order(page, "Accepted", "Approved after the spike", "Came out of", "Try ltree", "Confirmed by", "PR #42")
    assert "<q>Kept to ADR-003.</q>" in page


def test_a_superseded_decision_points_to_its_successor(wiki):
    assert "No longer in force. Superseded by ADR-003 Use ltree." in Html(wiki["decision/002/"]).text


def test_a_person_has_a_page_with_or_without_a_profile(wiki):
    assert in_order(wiki["dev/ada/"], "Likes trees.", "Recent recaps")
    assert in_order(wiki["dev/bo/"], "No profile yet", "Tidy up.", "Move sections")  # His recap lists it last.


def test_each_record_has_its_markdown_beside_it(wiki):
    assert "- [ADR-003: Use ltree](decision/003/index.md): (accepted)" in wiki["llms.txt"]
    assert wiki["dev/ada/index.md"].endswith("Likes trees.\n")


def test_registry_and_backlinks_have_the_agreed_shape(wiki):
    registry = json.loads(wiki["registry.json"])
    entry = next(record for record in registry["records"] if record["key"] == "decision/3")
    assert registry["schema"] == 1
    assert entry | {"meta": {}, "summary": None} == {
        "key": "decision/3",
        "kind": "decision",
        "id": "3",
        "title": "Use ltree",
        "url": "decision/003/",
        "source": "decisions/0003-use-ltree.md",
        "status": "accepted",
        "date": "2026-04-20",
        "authors": [],
        "branch": None,
        "summary": None,
        "meta": {},
    }
    backlinks = json.loads(wiki["backlinks.json"])["backlinks"]["decision/3"]
    assert {"from": "review/42", "relation": "validates", "context": "ADR-003"} in backlinks


def test_a_kind_without_records_has_no_list(wiki):
    assert "sessions/" in wiki
    assert "research/" not in wiki


def test_an_empty_repo_says_how_to_start(tmp_path):
    assert "oxflow-wiki init" in Wiki(tmp_path, {})[""]


def test_a_long_list_is_split_newest_first(tmp_path):
    days = [f"2026-{month:02}-{day:02}" for month in (3, 4) for day in range(1, 31)]
    wiki = Wiki(tmp_path, {f"status/sessions/{day}-work-ada.md": recap() for day in days})
    assert in_order(wiki["sessions/"], "April 2026", "30 Apr 2026", "March 2026", "11 Mar 2026")
    assert wiki["sessions/page-2.html"].count('class="ox-row"') == 10


def test_health_lists_each_finding_with_its_place(tmp_path):
    wiki = Wiki(tmp_path, {"README.md": "# Shop\n\n[Gone](gone.md)\n"})
    assert in_order(wiki["health/"], "1 warning", "dead-link", "README.md:3", "gone.md")


def test_users_text_stays_text_on_every_page(tmp_path):
    evil = "<i onclick=x>\"'</script>{{7*7}}"
    quoted = json.dumps(evil)
    files = {
        "status/sessions/2026-04-20-a-ada.md": recap(title=quoted, branch=quoted, author=quoted, tags=quoted),
        "decisions/0001-a.md": f"---\ntitle: {quoted}\nstatus: {quoted}\n---\nSee 2026-04-20-a-ada.",
    }
    wiki = Wiki(tmp_path, files)
    assert evil in Html(wiki["session/2026-04-20-a-ada/"]).text
    for route in wiki.renderer.pages:
        assert not any(tag in ("i", "script") or "onclick" in attributes for tag, attributes in Html(wiki[route]).tags)


@pytest.mark.parametrize(
    ("own", "advice"),
    [('{% extends "oxflow/decision.html" %}', "Extend default/oxflow/decision.html"), ('{{ "n" + 1 }}', "Fix it")],
)
def test_a_broken_template_is_named(tmp_path, own, advice):
    wiki = Wiki(tmp_path, REPO | {"overrides/oxflow/decision.html": own}, overrides=tmp_path / "overrides")
    with pytest.raises(OxflowError, match=f"The template decision.html .*{advice}"):
        wiki["decision/003/"]


def test_a_template_can_be_replaced_or_extended(tmp_path):
    own = '{% extends "default/oxflow/decision.html" %}{% block facts %}Ask {{ record.id }}{% endblock %}'
    wiki = Wiki(tmp_path, REPO | {"overrides/oxflow/decision.html": own}, overrides=tmp_path / "overrides")
    assert in_order(wiki["decision/003/"], "Use ltree", "Ask 3", "Came out of")


@pytest.mark.parametrize(
    ("mirror", "published"),
    [
        ("a [private]b</div><div>`c`[/private] d", "a  d"),
        ("a [private]b [private]c[/private] d[/private] e", "a  e"),
        ("<div>a [private]b</div><div>c</div>", "<div>a </div><div>c</div>"),
        ("<code>[private]</code> a", "<code>[private]</code> a"),
    ],
)
def test_a_chat_loses_its_private_spans_even_where_the_tags_are_escaped(tmp_path, mirror, published):
    escaped = str.maketrans({"[": "&lt;", "]": "&gt;"})
    wiki = Wiki(tmp_path, REPO | {"status/sessions/html/abc.html": mirror.translate(escaped)})
    assert gzip.decompress(wiki.renderer.find(f"{FIRST}chat.html.gz")).decode() == published.translate(escaped)


def test_a_link_to_a_generated_page_is_kept_only_if_the_site_has_it(tmp_path):
    text = "# Map\n\n[A](/stories/) [B](/daily/) [C](/graph/) [D](/sprint/2026-04-20/) [E](/epics/2/)\n"
    links = Html(Wiki(tmp_path, REPO | {"map.md": text})["doc/map/"]).links
    assert [label for label in "ABCDE" if links.get(label)] == ["A", "C", "D"]
