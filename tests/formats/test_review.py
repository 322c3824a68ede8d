import json
import shutil
from pathlib import Path

from oxflow_brain.loader import load
from support import run

SAMPLE = Path(__file__).parent / "v1/review"


def test_a_first_release_review_is_updated_in_place(tmp_path):
    docs = shutil.copytree(SAMPLE, tmp_path / "docs")
    findings = json.dumps({"concerns": ["New."], "proposed_decisions": ["Stream exports"]})
    run("oxflow-hooks", "review", "--pr=42", "--branch=feat/8-2-export", "--from=-", cwd=docs, stdin=findings)
    review = load(docs).records["review/42"]
    assert {item.text for item in review.body.section("Concerns").items} == {"New.", "A line that a person added."}
    assert review.body.section("Knowledge delta").text == "- decisions/0005-stream-exports.md"
    assert len(list(docs.rglob("*.md"))) == 3
