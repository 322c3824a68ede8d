"""A decision's status changes where its author wrote it, and nothing else does."""

import pytest

from oxflow_brain.writing.decisions import set_status


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Status: accepted\n- Date: x\n", "- Status: Retired\n- Date: x\n"),
        ("> **Status**: Accepted | **Date**: x\n", "> **Status**: Retired | **Date**: x\n"),
        ("## Status\n\nAccepted\n", "## Status\n\nRetired\n"),
        ("## Status\n\nAccepted by the whole board.\n", "## Status\n\nRetired\n\nAccepted by the whole board.\n"),
        ("| Status | Date |\n|-|-|\n| Proposed | x |\n", "| Status | Date |\n|-|-|\n| Retired | x |\n"),
        ("| Status | Accepted |\n|-|-|\n| Date | x |\n", "| Status | Retired |\n|-|-|\n| Date | x |\n"),
        (
            "---\nstatus: accepted\n---\n# T\nStatus: 404\n",
            "---\nstatus: retired\n---\n# T\n\nRetired.\n\nStatus: 404\n",
        ),
        ("# T\n", "---\nstatus: retired\n---\n\n# T\n\nRetired.\n"),
    ],
)
def test_the_status_is_replaced_in_its_own_style(before, after):
    assert set_status(before, "retired", "Retired") == after
