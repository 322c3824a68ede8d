"""What a git remote's address says: the repo's name, and where it and its commits are on the web."""

import re

# The user part may be a token, so only the host and the path are taken.
_HOSTED = re.compile(r"(?:(?:https?|ssh|git)://(?:[^/]*@)?|[\w.-]+@)([\w-]+(?:\.[\w-]+)+)(?::\d+(?=/))?[:/]([\w./~-]+)")
SHORT = 7
"""The length of a hash as people quote it."""
# A commit's page on GitHub, GitLab, Bitbucket, Gitea or Azure Repos, also as one of a pull request's commits.
COMMIT = re.compile(
    rf"^([0-9a-f]{{{SHORT},64}})$|^https?://\S{{1,300}}(?:/commits?/|/pull/[0-9]+/changes/|[?&]commit_id=)"
    rf"([0-9a-f]{{{SHORT},64}})(?:\.patch|\.diff|/)?(?:[?#&]\S*)?$"
)


def repo_name(address: str) -> str:
    """`git@github.com:acme/Web.git`, `acme/web` and `web` all as `web`."""
    path = address.strip().replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/")
    return path.rpartition("/")[2].rpartition(":")[2].lower()


def web_address(remote: str) -> str | None:
    """None for a remote that is a folder."""
    hosted = _HOSTED.fullmatch(remote)
    return f"https://{hosted[1]}/{hosted[2].rstrip('/').removesuffix('.git')}" if hosted else None


def hash_in(text: str) -> str | None:
    """The hash, if the whole text is one or is a commit's web address."""
    match = COMMIT.fullmatch(text.lower())
    return match[1] or match[2] if match else None
