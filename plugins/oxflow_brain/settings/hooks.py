"""Settings for the hooks: capture, the archive, the context and the keeper, and reviews."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from oxflow_brain.settings.repo import require_web_address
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
Agent = Literal["claude", "codex", "antigravity"]

_CLIENT_LIMIT = 10_000
SMALLEST_BUDGET = 500


@dataclass(frozen=True)
class Install:
    docs: str | None = setting(
        None, "The git address that `install` clones a missing docs repo from. `#folder` names docs inside it."
    )
    package: str | None = setting(None, "The git address, with a revision, that the team installs oxflow-wiki from.")
    version: str | None = setting(None, "The version that wired this repo. An older one leaves the shared files alone.")

    def __post_init__(self) -> None:
        # It becomes part of a command line in the hooks' settings.
        if self.package and not re.fullmatch(r"git\+[\w/:@%+.~\[\]-]+", self.package, re.ASCII):
            raise BadValueError("package", "must be an address such as git+https://github.com/acme/oxflow-wiki@v1")


@dataclass(frozen=True)
class Capture:
    enabled: bool = setting(True, "Whether the hooks capture chats. The `capture` command works either way.")
    model: str = setting("haiku", "The model that summarises a Claude Code chat. Empty means none, for any agent.")
    template: str = setting(
        ".oxflow/summary.md", "The summariser's instructions, from the docs root. Without that file, ours are used."
    )
    budget_usd: float = setting(0.5, "The most that one summary by Claude may cost.", minimum=0.01)
    timeout: float = setting(180, "Seconds to wait for a summary.", minimum=1)
    mirror_mb: float = setting(2, "The largest mirror. A longer chat is cut down; 0 means no mirror.", minimum=0)
    mirror_output: bool = setting(False, "Whether the mirror also shows what tools printed, scrubbed.")
    commit: bool | None = setting(None, "Whether to commit what is written. Default: only in a separate docs repo.")
    push: bool | None = setting(
        None, "Whether to push those commits to the remote's default branch. Default: only in a separate docs repo."
    )


@dataclass(frozen=True)
class Archive:
    bucket: str | None = setting(None, "The S3 bucket's name. Without one, transcripts go to `folder`.")
    endpoint_url: str | None = setting(None, "The address of an S3-compatible service. Default: AWS.")
    region: str | None = setting(None, "The bucket's region. Default: that of your AWS configuration.")
    profile: str | None = setting(None, "The AWS profile that holds the keys. Default: the usual AWS look-up.")
    folder: str | None = setting(
        None, "The archive on this machine, outside git. Default: `oxflow/archive` in your user data folder."
    )
    glacier_after_days: int = setting(30, "The age at which `archive setup`'s rule moves a transcript.", minimum=0)

    def __post_init__(self) -> None:
        require_web_address("endpoint_url", self.endpoint_url or None)
        if self.bucket and not re.fullmatch(r"[\w.-]{1,255}", self.bucket, re.ASCII):
            raise BadValueError("bucket", f'must be a bare name such as "team-chats", not {self.bucket!r}')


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


@dataclass(frozen=True)
class Review:
    reviewer: Literal["auto", "bmad", "workflow", "none"] = setting(
        "auto", "What `install` sets up. `auto`: BMAD's reviewer where BMAD is installed, else the GitHub workflow."
    )
    model: str = setting("sonnet", "The model that `oxflow-hooks review` asks.")
    budget_usd: float = setting(2.0, "The most that one review may cost.", minimum=0.01)
    context_chars: int = setting(24_000, "The size budget of a branch's context.", minimum=SMALLEST_BUDGET)
    diff_chars: int = setting(200_000, "How much of a diff the model reads.", minimum=SMALLEST_BUDGET)
