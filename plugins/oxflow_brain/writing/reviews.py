"""Which review a pull request has, where several code repos may each have a pull request of that number."""

from __future__ import annotations

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import WORK, Kind
from oxflow_brain.reading.branches import short_name
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.records.readers import review_id
from oxflow_brain.settings import load_settings
from oxflow_brain.support.remotes import repo_name


def id_of_review(brain: Brain, number: int, branch: str | None) -> str:
    """The id that this repo's review has or will get: `7` in the team's first repo, and `web-pr-7` in another."""
    if not (repo := this_repo(brain.settings)):
        return str(number)
    plain, qualified = brain.records.get(f"{Kind.REVIEW}/{number}"), review_id(repo, number)
    if f"{Kind.REVIEW}/{qualified}" in brain.records:
        return qualified
    if plain and plain.repo:
        return plain.id if plain.repo == repo else qualified
    work = sorted((record for kind in WORK for record in brain.of_kind(kind) if record.repo), key=time_order)
    url = load_settings(brain.root).code.url  # A code repo's own settings may lie over this one.
    is_first = repo == (repo_name(url) if url else work[0].repo if work else repo)
    if not plain:
        return str(number) if is_first or all(record.repo == repo for record in work) else qualified
    # A review that names no repo may be another's, and in doubt it is not written over.
    # A trunk says nothing: it is the docs repo's own branch, in a review that was started there.
    fits = not plain.branch or plain.branch in (short_name(branch or ""), *brain.settings.code.trunks)
    return plain.id if is_first and fits else qualified
