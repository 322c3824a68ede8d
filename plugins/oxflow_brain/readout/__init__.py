"""Sprint read-outs: what changed in a period, from recaps, reviews and the git history of the plan files."""

from oxflow_brain.readout.model import Readout
from oxflow_brain.readout.periods import Period
from oxflow_brain.readout.sprints import Sprints
from oxflow_brain.readout.text import as_json, as_markdown

__all__ = ["Period", "Readout", "Sprints", "as_json", "as_markdown"]
