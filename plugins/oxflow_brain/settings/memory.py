"""Settings for the context at a chat's start and the keeper at its end."""

from dataclasses import dataclass
from typing import Literal, get_args

from oxflow_brain.settings.schema import BadValueError, setting

SectionName = Literal[
    "handoff",
    "recaps",
    "follow-ups",
    "story",
    "unfinished",
    "decisions",
    "project",
    "files",
    "knowledge",
    "learnings",
    "daily",
    "commits",
    "rule",
]
Agent = Literal["claude", "antigravity"]

_CLIENT_LIMIT = 10_000


@dataclass(frozen=True)
class Context:
    sections: tuple[SectionName, ...] = setting(get_args(SectionName), "What to include, most useful first.")
    files: tuple[str, ...] = setting((), "More Markdown files to include, as paths from the docs repo's root.")
    budget: int = setting(8000, "The most characters to inject, up to 10,000.", minimum=500)

    def __post_init__(self) -> None:
        if self.budget > _CLIENT_LIMIT:
            raise BadValueError("budget", f"must be at most {_CLIENT_LIMIT}, beyond which Claude Code drops the text")


@dataclass(frozen=True)
class Keeper:
    agents: tuple[Agent, ...] = setting(get_args(Agent), "The agents whose turns may be held. `[]` switches it off.")
    paths: tuple[str, ...] = setting(
        (
            "migrations/",
            "db/migrate/",
            "alembic/versions/",
            "schema.*",
            "*.proto",
            "openapi.*",
            "Dockerfile",
            "*compose.y*ml",
            "*.tf",
            ".github/workflows/",
            ".env.example",
            "package.json",
            "pyproject.toml",
            "Cargo.toml",
            "go.mod",
            "requirements.txt",
            "Gemfile",
            "pom.xml",
            "build.gradle*",
        ),
        "Files whose edit usually carries a decision, as `.gitignore` patterns.",
    )
    phrases: tuple[str, ...] = setting(
        ("we decided", "we've decided", "we have decided", "we agreed", "from now on", "turns out"),
        "Words with which a user states a decision or a finding.",
    )
    many_files: int = setting(8, "This many edited files hold a turn, whatever they are.", minimum=1)
    quiet_minutes: float = setting(15, "How long a chat is left alone after a turn was held.", minimum=0)
    handoff: Literal["auto", "always", "never"] = setting(
        "auto", "When to ask for a handoff after code changes. `auto`: with a hold, where no recap will be captured."
    )
