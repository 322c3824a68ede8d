"""Sprint read-outs: what changed in a period, from recaps, reviews and the git history of the plan files."""

from oxflow_brain.queries.readout.model import Readout
from oxflow_brain.queries.readout.sprints import Sprints
from oxflow_brain.queries.readout.text import as_json, as_markdown
from oxflow_brain.records.past.periods import Period

__all__ = ["Period", "Readout", "Sprints", "as_json", "as_markdown"]
