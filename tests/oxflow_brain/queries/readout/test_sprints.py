"""Read-outs against scripted git histories. Sprints start on 9 March, 23 March and 6 April."""

import re
import shutil
import subprocess
from datetime import date, timedelta

import pytest

from oxflow_brain import load
from oxflow_brain.queries.readout import Sprints, as_json, as_markdown
from support import EXAMPLE, commit, git, shared, write

DROPPED = ("superseded", "cancelled", "removed", "dropped")


def tracker(**statuses):
    """`s1_2="done"` is story 1.2."""
    lines = (f"  {key[1:].replace('_', '-')}-task: {status}\n" for key, status in statuses.items())
    return {"plan/sprint-status.yaml": "development_status:\n" + "".join(lines)}


def recap(day, branch, summary):
    return {f"status/sessions/{day}-work-ada.md": f"---\nauthor: ada\nbranch: {branch}\n---\n# TL;DR\n{summary}\n"}


def review(name, day, branch, concerns):
    fields = f"author: bo\npr_number: {name.partition('-')[0]}\nbranch: {branch}\ndate: {day}"
    return {f"status/reviews/{name}.md": f"---\n{fields}\n---\n# TL;DR\nFine.\n# Concerns\n{concerns}\n"}


def read(root, index=-1, profile="team"):
    brain = load(root)
    sprints = Sprints(brain, profile)
    return as_json(sprints.readout(sprints.periods[index] if sprints.periods else None))


def labels(lines):
    return [f"{line['label']} {line['note'] or ''}".strip() for line in lines]


def bars(readout):
    keys = ("done", "total", "finished", "reopened", "added", "removed")
    return {bar["label"]: tuple(bar[key] for key in keys) for bar in readout["epics"]}


@pytest.fixture
def repo(tmp_path):
    root = tmp_path / "docs"
    state = dict.fromkeys(["s1_1", "s1_2", "s1_3", "s2_1", "s2_2"], "backlog")
    for day, change in {
        "2026-03-09": {},
        "2026-03-12": {"s1_1": "done", "s1_2": "in-progress"},
        "2026-03-22": {"s1_2": "done", "s1_3": "review"},
        "2026-03-23": {"s1_3": "done", "s1_4": "ready-for-dev"},
        "2026-03-26": {"s1_1": "in-progress", "s2_1": "blocked", "s2_2": "superseded"},
    }.items():
        state |= change
        commit(root, tracker(**state), date=day)
    return root


def test_figures_follow_added_scope_and_a_reopened_story(repo):
    readout = read(repo)
    assert (readout["from"], readout["to"], readout["headline"]) == (
        "2026-03-23",
        "2026-04-05",
        "1 finished, 1 blocked",
    )
    assert readout["summary"] == "2 of 5 stories done. 1 in progress, 1 reopened, 1 added, 1 dropped."
    assert bars(readout) == {"1": (2, 4, 1, 1, 1, 0), "2": (0, 1, 0, 0, 0, 1)}
    lists = [labels(readout[key]) for key in ("finished", "in_progress", "blocked", "next")]
    assert lists == [["1.3"], ["1.1 reopened"], ["2.1"], ["1.4 added, ready"]]
    assert [(p["date"][5:], p["scope"], p["done"]) for p in readout["burn_up"]] == [
        ("03-09", 5, 0),
        ("03-12", 5, 1),
        ("03-22", 5, 2),
        ("03-23", 6, 3),
        ("03-26", 5, 2),
    ]
    assert readout["caveat"] is None


def test_a_past_sprint_shows_its_own_time_and_later_work_does_not_change_it(repo):
    past = read(repo, 0)
    assert (past["from"], past["headline"], labels(past["in_progress"])) == (
        "2026-03-09",
        "2 finished",
        ["1.3 in review"],
    )
    assert bars(past) == {"1": (2, 3, 2, 0, 0, 0), "2": (0, 2, 0, 0, 0, 0)}
    commit(repo, tracker(s1_1="done", s1_2="done", s1_3="done", s2_1="done", s2_2="done"), date="2026-05-01")
    assert read(repo, 0) == past


def test_any_two_days_make_a_period(repo):
    sprints = Sprints(load(repo))
    assert sprints.readout(sprints.between(date(2026, 3, 13), date(2026, 3, 23))).headline == "2 finished"
    assert sprints.between(None, date(2026, 3, 12)).dates == "2026-03-09 to 2026-03-12"
    assert sprints.between(date(2026, 3, 12), None).dates == "2026-03-12 to 2026-04-05"


def test_an_edit_that_is_not_committed_counts(repo):
    path = repo / "plan/sprint-status.yaml"
    path.write_text(path.read_text().replace("blocked", "done"))
    assert labels(read(repo)["finished"]) == ["1.3", "2.1"]


def test_moving_the_plan_changes_no_figure(repo):
    before = read(repo)
    git(repo, "mv", "plan", "elsewhere")
    commit(repo, date="2026-03-27")
    assert read(repo) == before


def test_a_tracker_that_is_broken_for_a_while_reopens_nothing(repo):
    before, text = read(repo), (repo / "plan/sprint-status.yaml").read_text()
    epics = "## Epic 1: Cart\n### Story 1.2: Task\n"
    commit(repo, {"plan/sprint-status.yaml": "<<<<<<< HEAD\n", "epics.md": epics}, date="2026-03-27")
    commit(repo, {"plan/sprint-status.yaml": text}, date="2026-04-07")
    assert (read(repo)["from"], read(repo)["burn_up"]) == (before["from"], before["burn_up"])


def test_one_commit_from_a_wrong_clock_does_not_move_the_later_ones(tmp_path):
    for day, status in {"2026-03-09": "backlog", "2090-01-01": "review", "2026-03-24": "done"}.items():
        commit(tmp_path, tracker(s1_1=status), date=day)
    assert (read(tmp_path)["from"], read(tmp_path)["headline"]) == ("2026-03-23", "1 finished")


def test_a_past_sprint_keeps_its_own_concerns_in_todays_words(tmp_path):
    then = "- [ ] Slow for Zebra\n- [x] Leaks\n- [ ] Zebra pays late\n"
    commit(tmp_path, review("8-x", "2026-03-20", "fix/y", then), date="2026-03-20")
    now = "- [ ] New\n- [ ] Newer\n- [x] Slow\n- [x] Leaks\n"
    commit(tmp_path, review("8-x", "2026-03-27", "fix/y", now), date="2026-03-27")
    assert [[line["text"] for line in read(tmp_path, index)["concerns"]] for index in (0, 1)] == [
        ["Slow", "A concern since taken out of the review"],
        ["New", "Newer"],
    ]


def test_a_concern_that_is_added_later_is_younger_than_its_review(tmp_path):
    commit(tmp_path, review("8-x", "2026-03-10", "fix/y", "- Slow\n"), date="2026-03-11")
    commit(tmp_path, review("8-x", "2026-03-10", "fix/y", "- Slow\n- Leaks\n"), date="2026-03-27")
    sprints = Sprints(load(tmp_path))
    days = {line.text: str(sprints.open_since(line)) for line in sprints.open_concerns()}
    assert days == {"Slow": "2026-03-10", "Leaks": "2026-03-27"}


def test_a_decision_counts_when_it_is_accepted_and_is_marked_once_superseded(tmp_path):
    decision = "---\nstatus: {}\ndate: {}\n---\n# Queue\n".format
    commit(tmp_path, {"decisions/0001-a.md": decision("proposed", "2026-03-10")}, date="2026-03-10")
    commit(tmp_path, {"decisions/0001-a.md": decision("accepted", "2026-03-10")}, date="2026-03-24")
    git(tmp_path, "mv", "decisions/0001-a.md", "decisions/0001-b.md")
    commit(tmp_path, {"decisions/0001-b.md": decision("superseded", "2026-04-07")}, date="2026-04-07")
    assert [labels(read(tmp_path, index)["decisions"]) for index in (0, 1)] == [[], ["ADR-001 since superseded"]]


def test_a_real_pull_that_is_pushed_leaves_the_last_sprint_alone(tmp_path):
    state, origin, own = {f"s1_{n}": "backlog" for n in range(1, 6)}, tmp_path / "shared", tmp_path / "own"
    commit(origin, tracker(**state), date="2026-03-09")
    git(tmp_path, "clone", "-q", origin, own)
    commit(origin, tracker(**state | {"s1_1": "done", "s1_2": "done"}), date="2026-03-12")
    commit(own, tracker(**state | {"s1_5": "done"}), date="2026-03-20")
    git(own, "pull", "--no-rebase", "--no-edit", date="2026-03-24")
    assert [labels(read(own, index)["finished"]) for index in (0, 1)] == [["1.1", "1.2"], ["1.5"]]


@pytest.mark.parametrize(
    ("after", "finished", "reopened"),
    [
        ("1-1-log-in: backlog\n  1-2-export-the-monthly-report: done", "1.2 Export the monthly report", 0),
        ("1-1-log-in: backlog\n  1-2-export-a-monthly-report: done", "1.2 Export a monthly report", 0),
        ("1-1-download-figures: done", "1.1 Download figures", 0),
        ("1-1-log-in: backlog", None, 0),
        ("1-1-export-the-monthly-report: review", "1.1 Export the monthly report", 1),
    ],
)
def test_a_story_is_followed_by_its_slug_and_then_by_its_number(tmp_path, after, finished, reopened):
    before = "1-1-export-the-monthly-report: {}".format
    for day, rows in {"2026-03-09": before("backlog"), "2026-03-10": before("done"), "2026-03-24": after}.items():
        commit(tmp_path, {"sprint-status.yaml": f"development_status:\n  {rows}\n"}, date=day)
    write(tmp_path, recap("2026-03-24", "chore/ci", "So that this sprint has a read-out."))
    (line,), now = read(tmp_path, 0)["finished"], read(tmp_path)
    assert (line["label"], line["key"] and f"{line['key'][6:]} {line['text']}") == ("1.1", finished)
    assert (now["finished"], now["epics"][0]["reopened"]) == ([], reopened)


@pytest.mark.parametrize("name", ["adk-secure-sessions", "aiforge", "vibepdf"])
def test_the_totals_of_a_real_repo_are_a_plain_count_of_its_tracker(name):
    root = shared(f"repos/{name}")
    text = next(root.rglob("sprint-status.yaml")).read_text()
    statuses = [s for s in re.findall(r"^ +\d+[a-z]?-\d[^:\s]*: *([\w-]+)", text, re.M) if s not in DROPPED]
    epics = read(root)["epics"]
    assert [sum(epic[key] for epic in epics) for key in ("done", "total")] == [statuses.count("done"), len(statuses)]


def test_branches_that_each_finish_a_story_reopen_none(tmp_path):
    state = {f"s1_{n}": "backlog" for n in range(1, 6)}
    commit(tmp_path, tracker(**state), date="2026-03-09")
    git(tmp_path, "branch", "side")
    commit(tmp_path, tracker(**state | {"s1_1": "done"}), date="2026-03-10")
    git(tmp_path, "switch", "side")
    commit(tmp_path, tracker(**state | {"s1_5": "done"}), date="2026-03-11")
    git(tmp_path, "switch", "main")
    git(tmp_path, "merge", "--no-edit", "side", date="2026-03-12")
    assert [point["done"] for point in read(tmp_path)["burn_up"]] == [0, 1, 2]


def test_story_files_have_a_history_too(tmp_path):
    for day, status in {"2026-03-09": "Draft", "2026-03-24": "Done"}.items():
        commit(tmp_path, {"docs/stories/1.1.story.md": f"# Story 1.1: Add\n## Status\n{status}\n"}, date=day)
    assert (read(tmp_path, 0)["headline"], read(tmp_path)["headline"]) == ("0 finished", "1 finished")


def test_a_story_counts_from_the_day_that_the_tracker_lists_it(tmp_path):
    story = "# Story 1.2: Task\nStatus: {}\n".format
    commit(tmp_path, tracker(s1_1="backlog") | {"1-2-task.md": story("Draft")}, date="2026-03-09")
    commit(tmp_path, {"1-2-task.md": story("Done")}, date="2026-03-10")
    readout = read(tmp_path)
    assert (labels(readout["next"]), readout["untracked"], bars(readout)["1"][:2]) == (["1.1"], 1, (0, 1))
    assert readout["caveat"] == "1 story in the plan's documents is not tracked, and not counted."
    commit(tmp_path, tracker(s1_1="backlog", s1_2="done"), date="2026-03-11")
    assert [(point["scope"], point["done"]) for point in read(tmp_path)["burn_up"]] == [(1, 0), (2, 1)]


def test_a_blobless_clone_fetches_once_and_gives_the_same_read_out(repo, tmp_path, monkeypatch):
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", repo.as_uri(), "clone")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert read(tmp_path / "clone") == read(repo)
    assert (tmp_path / "trace").read_text().count("built-in: git fetch") == 1


def test_git_is_asked_a_fixed_number_of_times(repo, monkeypatch):
    brain, calls, run = load(repo), [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *args, **options: calls.extend(args[0]) or run(*args, **options))
    Sprints(brain)
    assert [calls.count(command) for command in ("log", "diff-tree", "cat-file")] == [1, 1, 1]


@pytest.mark.parametrize("kind", ["no git", "shallow", "one commit", "blobless and cut off"])
def test_without_history_todays_state_is_shown_and_changes_are_unknown(repo, tmp_path, kind):
    git(repo, "config", "uploadpack.allowFilter", "true")
    option = "--filter=blob:none" if "blobless" in kind else "--depth=1"
    git(tmp_path, "clone", "-q", option, repo.as_uri(), "clone")
    shutil.rmtree(repo)
    clone = tmp_path / "clone"
    if kind in ("no git", "one commit"):
        shutil.rmtree(clone / ".git")
    if kind == "one commit":
        commit(clone, date="2026-03-26")
    readout = read(clone)
    assert (readout["headline"], readout["changes_known"]) == ("2 of 5 stories done, 1 blocked", False)
    assert (readout["finished"], readout["burn_up"], bars(readout)["1"]) == ([], [], (2, 4, 0, 0, 0, 0))
    assert "changes are unknown" in readout["caveat"]


def test_a_shallow_clone_says_where_its_history_starts(repo, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=2", repo.as_uri(), "clone")
    readout = read(tmp_path / "clone")
    assert (readout["finished"], labels(readout["in_progress"])) == ([], ["1.1 reopened"])
    assert "starts on 2026-03-23" in readout["caveat"]


def test_a_sprint_before_the_plan_was_written_has_no_stories(repo):
    readout = read(write(repo, recap("2026-03-02", "chore/ci", "Set up.")), 0)
    assert (readout["headline"], readout["epics"]) == ("1 work session", [])


def test_dates_in_story_files_stand_in_for_history_only_if_every_finish_has_one(tmp_path):
    story = "---\nstatus: done\ncompleted: {}\n---\n# Story 1.{}: Task\n".format
    write(tmp_path, {"1-1-a.md": story("2026-03-10", 1), "1-2-b.md": story("2026-03-24", 2)})
    assert [labels(read(tmp_path, index)["finished"]) for index in (0, 1)] == [["1.1"], ["1.2"]]
    write(tmp_path, {"1-3-c.md": story("", 3)})
    assert read(tmp_path)["headline"] == "3 of 3 stories done"


def test_what_is_private_today_is_in_no_past_read_out(tmp_path):
    epics = "## Epic 1: Cart\n### Story 1.1: Add for Zebra\n### Story 1.2: Zebra deal\n### Story 1.3: Zebra too\n"
    commit(tmp_path, {"epics.md": epics} | tracker(s1_1="backlog", s1_2="backlog"), date="2026-03-09")
    commit(tmp_path, tracker(s1_1="done", s1_2="done"), date="2026-03-10")
    today = {"epics.md": "## Epic 1: Cart\n### Story 1.1: Add <private>for Zebra</private>\n"}
    commit(tmp_path, today | {"1-2-deal.md": "---\nprivate: true\n---\n# Story 1.2: Zebra deal\n"}, date="2026-03-24")
    past = read(tmp_path, 0)
    assert (labels(past["finished"]), bars(past)["1"]) == (["1.1"], (1, 1, 1, 0, 0, 0))
    assert "Zebra" not in str(past)


def test_a_concern_is_open_until_it_is_ticked_or_reviewed_again_even_if_it_ships(repo):
    write(repo, review("7-first", "2026-03-20", "feat/1-3-x", "- No timeout, unlike Story 1.4\n"))
    write(repo, review("8-first", "2026-03-21", "fix/y", "- From the first round\n"))
    write(repo, review("8-second", "2026-03-24", "fix/y", "- [x] Ticked\n- [ ] Slow since 3fa9c21\n  - a detail\n"))
    write(repo, review("9-clean", "2026-03-24", "fix/z", "None."))
    concerns = [
        [(line["label"], line["note"] or line["text"]) for line in read(repo, index)["concerns"]] for index in (0, 1)
    ]
    assert concerns == [
        [("PR #8", "From the first round"), ("PR #7", "No timeout, unlike Story 1.4")],
        [("PR #8", "Slow since 3fa9c21"), ("PR #7", "shipped with an open concern")],
    ]


def test_other_work_is_the_periods_recaps_with_no_story_by_branch(repo):
    write(repo, recap("2026-03-10", "chore/ci", "Too early.") | recap("2026-03-23", "feat/1-3-x", "For a story."))
    write(repo, recap("2026-03-24", "chore/ci", "Began.") | recap("2026-03-25", "chore/ci", "Tests run faster."))
    (line,) = read(repo)["other_work"]
    assert (line["text"], line["note"], line["detail"]) == ("chore/ci", "2 sessions", "Tests run faster.")


def test_stakeholders_get_no_concerns_and_recap_summaries_only_by_a_setting(repo):
    write(repo, recap("2026-03-25", "chore/ci", "Tests run faster.") | review("8-x", "2026-03-24", "fix/y", "- Slow\n"))
    assert {"concerns", "other_work"}.isdisjoint(read(repo, profile="stakeholder"))
    readout = read(write(repo, {"oxflow.toml": "[sprint]\nquote_recaps = true"}), profile="stakeholder")
    assert [(line["key"], line["text"]) for line in readout["other_work"]] == [(None, "Tests run faster.")]
    assert "concerns" not in readout
    assert "chore/ci" not in str(readout)


def test_a_team_with_no_plan_gets_its_work_and_decisions(tmp_path):
    decision = "---\nstatus: {}\ndate: 2026-03-24\n---\n# {}\n".format
    write(
        tmp_path,
        {"decisions/0001-a.md": decision("accepted", "Use `<b>`"), "decisions/0002-b.md": decision("proposed", "B")},
    )
    sprints = Sprints(load(write(tmp_path, recap("2026-03-25", "chore/ci", "Tests run faster."))))
    text = as_markdown(sprints.readout(sprints.current))
    assert "**1 work session, 1 decision made, 1 decision proposed.**" in text
    assert "- chore/ci (1 session): Tests run faster." in text
    assert "\\<b>" in text
    assert "Finished" not in text
    assert text.endswith("There are no reviews to go by.")


def test_long_lists_end_in_a_count(tmp_path):
    write(tmp_path, tracker(**{f"s{n}_1": "in-progress" for n in range(1, 16)}))
    sprints = Sprints(load(tmp_path))
    text = as_markdown(sprints.readout(sprints.current))
    assert "- Epic 12: 0 of 1\n- and 3 more" in text
    assert "- Story 6.1: Task\n- and 9 more" in text


def test_every_block_is_listed(tmp_path):
    sprints = Sprints(load(write(tmp_path, tracker(**{f"s1_{n}": "blocked" for n in range(1, 10)}))))
    assert "- Story 1.9: Task\n\n## Next" in as_markdown(sprints.readout(sprints.current))


def test_work_on_a_story_that_no_list_shows_as_under_way_is_other_work(repo):
    write(repo, recap("2026-03-24", "feat/1-4-x", "Built the export.") | recap("2026-03-25", "fix/1-2-x", "Mended."))
    assert [(line["label"], line["note"], line["detail"]) for line in read(repo)["other_work"]] == [
        ("1.4", "1 session, still marked ready", "Built the export."),
        ("1.2", "1 session, marked done", "Mended."),
    ]


def test_the_copied_note_has_no_markdown_links(repo):
    note = "See [the **plan**](../../a.md), [[a|our notes]] and ![a chart](c.png).\n\n- Sign [it][x]\n  - Soon\n\n"
    write(repo, {"a.md": "# A", "status/sprints/2026-03-23.md": f"{note}[x]: https://example.com/form\n"})
    sprints = Sprints(load(repo))
    text = as_markdown(sprints.readout(sprints.current))
    assert "See the plan, our notes and .\n\n- Sign it (https://example.com/form)\n  - Soon\n\n## Epics" in text


def test_a_plan_that_grows_as_fast_as_it_is_finished_has_no_forecast(tmp_path):
    for week in range(8):
        state = {f"s1_{n}": "done" if n <= week else "backlog" for n in range(1, week + 4)}
        commit(tmp_path, tracker(**state), date=date(2026, 3, 9) + timedelta(weeks=week))
    sprints = Sprints(load(tmp_path))
    assert sprints.readout(sprints.current).outlook == "No end is forecast: the plan has been growing too fast."


def test_without_history_an_earlier_sprint_does_not_show_todays_stories(tmp_path):
    write(tmp_path, tracker(s1_1="blocked") | recap("2026-03-10", "a", "Began.") | recap("2026-03-24", "b", "More."))
    past = read(tmp_path, 0)
    assert (past["headline"], past["epics"], "does not reach back" in past["caveat"]) == ("1 work session", [], True)
    assert labels(read(tmp_path)["blocked"]) == ["1.1"]


def test_decisions_with_no_date_are_not_reported_as_none():
    sprints = Sprints(load(shared("repos/madr")))
    assert "19 decisions with no date" in as_markdown(sprints.readout(sprints.current))


def ended(root):
    """The sample's three sprints."""
    sprints = Sprints(load(root))
    return [as_markdown(sprints.readout(period)).replace(" is likely", " was likely") for period in sprints.periods[:3]]


@pytest.mark.parametrize(
    ("history", "edit"),
    [("none", "status"), *((history, edit) for history in ("first", "all") for edit in ("status", "date", "again"))],
)
def test_sprints_that_story_files_date_outlast_a_new_sprint_and_a_reopening(tmp_path, history, edit):
    root = shutil.copytree(EXAMPLE, tmp_path / "sample")
    if history != "none":
        commit(root, date="2026-12-29")
    before = ended(root)
    assert "4 finished, 1 blocked" in before[2]
    assert "## Blocked\n\nUnknown" in before[1]
    write(root, {"status/sprints/2026-12-28.md": "On we go."})
    assert ended(root) == before
    story, statuses = next(root.rglob("3-2-*.md")), next(root.rglob("sprint-status.yaml"))
    tracked = statuses.read_text()
    statuses.write_text(tracked.replace("as-a-pdf: done", "as-a-pdf: in-progress"))
    if edit != "status":
        story.write_text(story.read_text().replace("completed: 2026-12-08\n", ""))
    if history == "all":
        commit(root, date="2026-12-30")
    assert ended(root) == before
    assert "3.2 reopened" in labels(read(root)["in_progress"])
    if edit == "again":
        statuses.write_text(tracked.replace("2026-12-11", "2026-12-31"))
        story.write_text(story.read_text().replace("started:", "completed: 2026-12-31\nstarted:"))
        commit(root, date="2026-12-31")
        assert ended(root) == before


def test_a_plan_that_is_out_of_reach_is_not_reported_as_no_work(tmp_path):
    settings = {"oxflow.toml": '[code]\npath = "../missing"\nrecords = ["plan"]'}
    readout = read(write(tmp_path / "docs", settings | recap("2026-03-10", "chore/ci", "Work.")))
    assert (readout["headline"], "could not be read" in readout["caveat"]) == ("Not available", True)


def test_every_decision_of_a_real_knowledge_folder_is_in_one_read_out():
    made = [len(read(shared("repos/wllr"), index)["decisions"]) for index in (0, -1)]
    assert made == [8, 2]


def test_a_list_of_decisions_says_how_many_it_cannot_place(tmp_path):
    write(tmp_path, {"decisions/0001-a.md": "---\ndate: 2026-03-10\n---\n# A\n", "decisions/0002-b.md": "# B\n"})
    assert read(tmp_path)["caveat"] == "1 decision with no date cannot be placed in a sprint."


def test_a_log_that_came_with_the_first_commit_was_not_decided_on_that_day(tmp_path):
    log = {f"decisions/00{n}-a.md": f"---\nstatus: accepted\n---\n# Old {n}\n" for n in range(10, 18)}
    log["decisions/0005-b.md"] = "---\nstatus: proposed\n---\n# Open\n"
    log["decisions/0006-c.md"] = "---\nstatus: accepted\ndate: 2026-03-10\n---\n# Dated\n"
    commit(tmp_path, log, date="2026-03-10")
    first = read(tmp_path)
    assert first["headline"] == "1 decision made"
    assert first["caveat"] == "9 decisions with no date cannot be placed in a sprint."
    later = {"decisions/0005-b.md": "---\nstatus: accepted\n---\n# Open\n", "decisions/0007-d.md": "# New\n"}
    commit(tmp_path, later, date="2026-03-24")
    assert [labels(read(tmp_path, index)["decisions"]) for index in (0, 1)] == [["ADR-006"], ["ADR-005", "ADR-007"]]
