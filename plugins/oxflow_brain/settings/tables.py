"""The tables of `oxflow.toml`, as frozen dataclasses: for reading a docs repo, for the wiki, and for the hooks."""

import datetime as dt
import posixpath
import re
from dataclasses import dataclass, field, make_dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, get_args

from oxflow_brain.kinds import Kind
from oxflow_brain.settings.schema import BadValueError, setting

if TYPE_CHECKING:  # The keys come from the table of kinds, which a type checker cannot follow.

    @dataclass(frozen=True)
    class Folders:
        def __getattr__(self, key: str) -> tuple[str, ...]: ...

else:
    _KEYS = [(f.key, tuple[str, ...], setting(f.default, f.doc)) for kind in Kind for f in kind.spec.folders]
    Folders = make_dataclass("Folders", _KEYS, namespace={"__module__": __name__}, frozen=True)

_RECORDS = "Its folders or files that are read and published as if the docs repo had them, such as a plan."

SPRINT_NOTES = "status/sprints"
"""The folder of the lead's notes, one for each sprint."""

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
class CodeRepo:
    name: str = field(metadata={"doc": "Its name in records. Use the last part of its address, unless two share that."})
    url: str | None = setting(None, "Its web address, for links to files, commits and pull requests.")
    path: str | None = setting(None, "A checkout of it, from the docs repo. Its commits are read if it is there.")
    records: tuple[str, ...] = setting((), _RECORDS)

    def __post_init__(self) -> None:
        _require_web_address("url", self.url)
        _require_inside(self.records)
        if not re.fullmatch(r"\w[\w.-]*", self.name):
            raise BadValueError("name", f"must be one word, such as web-app, not {self.name!r}")


@dataclass(frozen=True)
class Code:
    url: str | None = setting(None, "The code repo's web address, for links to files, commits and pull requests.")
    path: str | None = setting(None, "A checkout of it, from the docs repo. Its commits are read if it is there.")
    records: tuple[str, ...] = setting((), _RECORDS)
    trunks: tuple[str, ...] = setting(
        ("main", "master", "trunk", "develop"), "Branches that everyone shares. File links use the first."
    )
    repos: tuple[CodeRepo, ...] = setting((), "Further code repos that share this docs repo.")

    def __post_init__(self) -> None:
        _require_inside(self.records)
        _require_web_address("url", self.url)


@dataclass(frozen=True)
class Privacy:
    patterns: tuple[str, ...] = setting((), "Regular expressions for the team's own secrets, redacted everywhere.")
    allow: tuple[str, ...] = setting((), "Regular expressions for values that only look like secrets.")

    def __post_init__(self) -> None:
        for key in ("patterns", "allow"):
            for pattern in getattr(self, key):
                try:
                    re.compile(pattern)
                except re.error as error:
                    raise BadValueError(key, f"holds {pattern!r}, which is no regular expression: {error}") from None


@dataclass(frozen=True)
class Check:
    ignore: tuple[str, ...] = setting((), "Finding codes to switch off.")


def folder_prefix(folder: str) -> str:
    """A folder from the settings, as the start of the paths in it."""
    return (posixpath.normpath(folder.replace("\\", "/")).strip("/") + "/").removeprefix("./")


def _require_inside(records: tuple[str, ...]) -> None:
    for path in records:
        if path.startswith(("/", "\\", "~")) or ":" in path or folder_prefix(path).partition("/")[0] in ("", ".."):
            raise BadValueError("records", f"must name folders inside the code repo, such as docs/adr, not {path!r}")


def _require_web_address(key: str, value: str | None) -> None:
    if value is not None and not value.startswith(("https://", "http://")):
        raise BadValueError(key, f"must start with https://, not {value!r}")


@dataclass(frozen=True)
class Site:
    name: str | None = setting(
        None, "The wiki's name. Default: the README's title, else the tracker's project or the folder's name."
    )
    description: str | None = setting(
        None, "What the stakeholder home says that the project is. Default: the first sentence on the team's home."
    )
    url: str | None = setting(None, "Where the wiki is published, for the sitemap and for links in text.")
    source_url: str | None = setting(None, "The docs repo's web address, for source links. Default: its `origin`.")
    mermaid_url: str = setting(
        "https://unpkg.com/mermaid@11.17.2/dist/mermaid.min.js",
        "Where a page with a diagram gets Mermaid: a path in the site, or a web address that ends in `#sha384-` and "
        "the file's hash. Empty shows diagrams as text.",
    )
    max_mb: float = setting(900, "The site's size budget. The oldest chat mirrors beyond it are left out.", minimum=0)

    def __post_init__(self) -> None:
        _require_web_address("url", self.url)
        _require_web_address("source_url", self.source_url)


@dataclass(frozen=True)
class Publish:
    public_profile: Literal["team", "stakeholder"] | None = setting(
        None, "The audience whose site may go on a public Pages site although the repo is private."
    )


@dataclass(frozen=True)
class NamedSprint:
    name: str = field(metadata={"doc": "What the team calls it."})
    start: dt.date = field(metadata={"doc": "Its first day."})
    end: dt.date | None = setting(None, "Its last day. Default: the day before the next one, or after `days`.")

    def __post_init__(self) -> None:
        if self.end and self.end < self.start:
            raise BadValueError("end", f"of {self.name!r} must not be before its start, {self.start}")


@dataclass(frozen=True)
class Sprint:
    start: dt.date = setting(dt.date(2024, 1, 1), "The first day of any one sprint. The default is a Monday.")
    days: int = setting(14, "The length of a sprint.", minimum=1)
    named: tuple[NamedSprint, ...] = setting(
        (), "Sprints with a `name`, a `start` and an optional `end`. Other days follow `start` and `days`."
    )
    quote_recaps: bool = setting(False, "Let the stakeholder read-out quote the summaries of recaps as other work.")
    publish_forecast: bool = setting(False, "Show the forecast in the stakeholder read-out too.")

    def __post_init__(self) -> None:
        for earlier, later in pairwise(sorted(self.named, key=lambda sprint: sprint.start)):
            if (earlier.end or earlier.start) >= later.start:
                raise BadValueError("named", f"has {earlier.name!r} and {later.name!r} overlap; end the first sooner")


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
        _require_web_address("endpoint_url", self.endpoint_url or None)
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
