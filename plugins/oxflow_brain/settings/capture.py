"""Settings for capturing chats."""

from dataclasses import dataclass

from oxflow_brain.settings.schema import setting


@dataclass(frozen=True)
class Capture:
    enabled: bool = setting(True, "Whether the hooks capture chats. The `capture` command works either way.")
    model: str = setting("haiku", "The model that writes a recap's prose. Empty means no model.")
    template: str = setting(
        ".oxflow/summary.md", "The summariser's instructions, from the docs root. Without that file, ours are used."
    )
    budget_usd: float = setting(0.5, "The most that one summary may cost.", minimum=0.01)
    timeout: float = setting(180, "Seconds to wait for a summary.", minimum=1)
    mirror_mb: float = setting(
        2, "How much of a transcript its mirror shows. A longer chat is cut down; 0 means no mirror.", minimum=0
    )
    commit: bool | None = setting(None, "Whether to commit what is written. Default: only in a separate docs repo.")
    push: bool | None = setting(
        None, "Whether to push those commits to the remote's default branch. Default: only in a separate docs repo."
    )
