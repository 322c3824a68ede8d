from oxflow_brain import load
from oxflow_brain.markdown import Document
from support import run, write
from support.docs_repo import RECAP, recap

INDEX = "status/sessions/INDEX.md"


def test_recaps_are_listed_by_month_newest_first(tmp_path):
    files = {
        RECAP: recap("Added the export. <private>walrus</private>"),
        "status/sessions/2026/2026-05-02-new (idea)-bob.md": recap(author="bob", branch="main"),
        "status/sessions/2026-05-03-walrus-ada.md": recap(private="true"),
    }
    run("oxflow-wiki", "index", write(tmp_path, files))
    text = (tmp_path / INDEX).read_text()
    assert [line for line in text.splitlines() if line.startswith(("##", "| 2"))] == [
        "## 2026-05",
        "| 2026-05-02 | [New (idea)](2026/2026-05-02-new%20%28idea%29-bob.md) | bob | main | Did the work. |",
        "## 2026-04",
        "| 2026-04-20 | [Export](2026-04-20-export-ada.md) | ada | feat/export | Added the export. |",
    ]
    assert INDEX not in load(tmp_path).resolver.by_path


def test_a_title_stays_text_in_its_cell(tmp_path):
    title = "a | <img src=x> [b](c) *d* _e_ \\"
    run("oxflow-wiki", "index", write(tmp_path, {RECAP: recap(title=f"'{title}'")}))
    assert Document((tmp_path / INDEX).read_text()).blocks[-1].text.split("\t")[1] == title


def test_check_fails_until_the_index_is_written_and_writes_nothing(tmp_path):
    write(tmp_path, {RECAP: recap()})
    assert "out of date" in run("oxflow-wiki", "index", tmp_path, "--check", expect=1).stderr
    assert not (tmp_path / INDEX).exists()
    run("oxflow-wiki", "index", tmp_path)
    assert "up to date" in run("oxflow-wiki", "index", tmp_path, "--check").stdout
