"""A decision's status changes where its author wrote it, and nothing else does."""

import pytest

from oxflow_brain.writing.decisions import set_status


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Status: accepted\n- Date: x\n", "- Status: Retired\n- Date: x\n"),
        ("> **Status**: Accepted | **Date**: x\n", "> **Status**: Retired | **Date**: x\n"),
        ("## Status\n\nAccepted\n", "## Status\n\nRetired\n"),
        ("- Status: [draft | accepted | [x](x.md)]\n", "- Status: Retired\n"),
        (
            "---\nstatus: accepted\n---\n# T\nStatus: 404\n",
            "---\nstatus: retired\n---\n# T\n\nRetired.\n\nStatus: 404\n",
        ),
        ("# T\nText\n", "---\nstatus: retired\n---\n\n# T\n\nRetired.\n\nText\n"),
    ],
)
def test_the_status_is_replaced_in_its_own_style(before, after):
    assert set_status(before, "retired", "Retired") == after


@pytest.mark.parametrize(
    "body",
    [
        "## Status\n\nAccepted by the whole board.\n",
        "## Status\n\n<private>Accepted</private>\n",
        "| Status | Date |\n|-|-|\n| Proposed | x |\n",
        "```\nStatus: accepted\n```\n",
    ],
)
def test_any_other_wording_stays_below_the_new_status(body):
    after = f"---\nstatus: retired\n---\n\n# T\n\nRetired.\n\n{body}"
    assert set_status(f"# T\n\n{body}", "retired", "Retired") == after
