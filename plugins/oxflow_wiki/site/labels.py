"""What the site calls things."""

from oxflow_brain.model import Kind, Relation, Status
from oxflow_brain.queries.search.query import FILTERS as FILTERS

ONE = {kind: kind.spec.one for kind in Kind}
MANY = {kind: kind.spec.many for kind in Kind}
RELATIONS = {
    Relation.SUPERSEDES: "supersedes this",
    Relation.AMENDS: "amends this",
    Relation.PRODUCED: "produced this",
    Relation.VALIDATES: "validates this",
    Relation.REVIEWS: "reviews this",
    Relation.WORKED_ON: "worked on this",
    Relation.PART_OF: "is part of this",
    Relation.MENTIONS: "mentions this",
    Relation.AUTHORED_BY: "is by this person",
}
"""How a link reads from its target, the most telling relation first."""
_STATUSES = {Status.IN_PROGRESS: "In progress", Status.REVIEW: "In review", Status.UNKNOWN: "No status"}


def status(value: Status) -> str:
    return _STATUSES.get(value) or value.capitalize()
