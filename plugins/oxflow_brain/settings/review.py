"""Settings for reviews."""

from dataclasses import dataclass
from typing import Literal

from oxflow_brain.settings.schema import setting

SMALLEST_BUDGET = 500


@dataclass(frozen=True)
class Review:
    reviewer: Literal["auto", "bmad", "workflow", "none"] = setting(
        "auto", "What `install` sets up. `auto`: BMAD's reviewer where BMAD is installed, else the GitHub workflow."
    )
    model: str = setting("sonnet", "The model that `oxflow-hooks review` asks.")
    budget_usd: float = setting(2.0, "The most that one review may cost.", minimum=0.01)
    context_chars: int = setting(24_000, "The size budget of a branch's context.", minimum=SMALLEST_BUDGET)
    diff_chars: int = setting(200_000, "How much of a diff the model reads.", minimum=SMALLEST_BUDGET)
