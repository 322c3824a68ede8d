"""Small docs repos, and short views of what the brain makes of them."""

from oxflow_brain import load
from support import write

RECAP = "status/sessions/2026-04-20-export-ada.md"
RECAP_KEY = "session/2026-04-20-export-ada"

PLAN = {
    "planning-artifacts/epics.md": (
        "# Epics\n\n## Epic 8: Export\n\nGet data out.\n\n"
        "### Story 8.1: CSV\n\nRows.\n\n### Story 8.2: PDF\n\nPages.\n\n### Story 8.10: XML\n\nTags.\n"
    )
}


def read(root, files):
    return load(write(root, files))


def page(body, **fields):
    """Markdown below frontmatter. A field that is None is left out."""
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value is not None)
    return f"---\n{head}---\n\n{body}\n" if head else f"{body}\n"


def recap(tldr="Did the work.", *, files="src/export.py", delta="none", **fields):
    body = (
        f"# TL;DR\n\n{tldr}\n\n# Decisions\n\nnone\n\n# Key steps\n\n- Read\n\n"
        f"# Files touched\n\n{files}\n\n# Follow-ups\n\nnone\n\n# Knowledge delta\n\n{delta}"
    )
    return page(body, **{"author": "ada", "session_id": "s1", "branch": "feat/export"} | fields)


def review(tldr="Looks right.", *, validated="none", delta="none", **fields):
    body = (
        f"# TL;DR\n\n{tldr}\n\n# Concerns\n\nnone\n\n# Decisions validated\n\n{validated}\n\n"
        f"# Follow-ups\n\nnone\n\n# Knowledge delta\n\n{delta}"
    )
    return page(body, **{"author": "bob", "reviewer_agent": "claude", "branch": "feat/export"} | fields)


def decision(title="Use ltree", text="We do.", **fields):
    return page(f"# {title}\n\n## Decision\n\n{text}", **{"status": "accepted"} | fields)


def pairs(brain, relation):
    return {(link.source, link.target) for link in brain.links if link.relation == relation}


def found(brain, *codes):
    """The code, file and line of each finding with one of `codes`, or of every warning and error."""
    wanted = (f for f in brain.findings if (f.code in codes if codes else f.severity != "info"))
    return [(finding.code, finding.source, finding.line) for finding in wanted]


def everything_in(brain):
    """All text that a page or a command could take from a brain."""
    records = [(r, r.body.text, r.body.blocks) for r in brain.records.values()]
    return repr((records, brain.links, brain.findings))
