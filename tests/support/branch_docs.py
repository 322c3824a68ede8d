"""An invented docs repo with two branches' worth of recaps, for the tests of context, review and MCP."""


def recap(branch, tldr, *, files="src/export.py", delta="none", fields=""):
    head = f"---\nauthor: ada\nsession_id: s\nbranch: {branch}\n{fields}---\n"
    return f"{head}\n# TL;DR\n{tldr}\n\n# Files touched\n{files}\n\n# Knowledge delta\n{delta}\n"


def review(branch, concern):
    return f"---\nauthor: bo\nbranch: {branch}\ndate: 2026-04-19\n---\n\n# TL;DR\nFine.\n\n# Concerns\n{concern}\n"


def decision(title, status, text):
    return f"---\nstatus: {status}\n---\n\n# {title}\n\n## Context\nWe had to choose.\n\n## Decision\n{text}\n"


BRANCH = "feat/8-2-export"
DOCS = {
    "planning-artifacts/epics.md": """
        # Epics

        ## Epic 8: Estimates

        ### Story 8.2: Export an estimate

        As an estimator I want a file for my client.

        **Acceptance Criteria:**

        - A comma in a name is quoted.

        ### Story 8.3: Log in

        **Acceptance Criteria:**

        - A wrong password is refused.
        """,
    "decisions/0001-use-cents.md": decision("Keep money in cents", "accepted", "Integers only in `src/export.py`."),
    "decisions/0002-use-floats.md": decision("Keep money in floats", "rejected", "Floats in `src/export.py`."),
    "decisions/0003-use-csv.md": decision("Export as CSV", "accepted", "CSV opens everywhere."),
    "decisions/0004-use-cookies.md": decision("Use cookies", "accepted", "Cookies in `src/login.py`."),
    "status/sessions/2026-04-20-writer-ada.md": recap(BRANCH, "Wrote the writer.", delta="decisions/0003-use-csv.md"),
    "status/sessions/2026-04-21-quoting-ada.md": recap(BRANCH, "Added quoting. <private>Bo is leaving.</private>"),
    "status/sessions/2026-04-22-login-ada.md": recap("feat/8-2-exporter", "Built the login.", files="src/login.py"),
    "status/reviews/7-totals.md": review("fix/totals", "- `src/export.py` rounds twice."),
    "status/reviews/8-theme.md": review("feat/theme", "- `src/theme.css` is too pale."),
}
