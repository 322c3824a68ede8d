"""What a GitHub Actions run tells us: its variables, its event, and the answers of the REST API."""

from __future__ import annotations

import json
import os
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from oxflow_brain.support.errors import OxflowError, UsageError

_TIMEOUT_S = 30


class ApiError(OxflowError):
    """GitHub gave no usable answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise UsageError(f"{name} is not set. This command is a step of the workflow that `oxflow-wiki init` writes.")


def event() -> dict[str, Any]:
    """The payload of the event that started the run."""
    path = variable("GITHUB_EVENT_PATH")
    try:
        return _object(Path(path).read_bytes())
    except ValueError:
        raise UsageError(f"GITHUB_EVENT_PATH names {path}, which holds no JSON object.") from None


def api(path: str = "", *, posting: object = None) -> dict[str, Any]:
    """A resource of the run's repo, such as `/pages`. Without a path, the repo itself."""
    url = f"{variable('GITHUB_API_URL')}/repos/{variable('GITHUB_REPOSITORY')}{path}"
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    request = Request(url, None if posting is None else json.dumps(posting).encode(), headers)
    if token := os.environ.get("GITHUB_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token.strip()}")
    try:
        with urlopen(request, timeout=_TIMEOUT_S) as response:
            return _object(response.read() or b"{}")
    except HTTPError as error:
        raise ApiError(f"GitHub answered {error.code} to {url}", error.code) from None
    except (OSError, HTTPException, ValueError) as error:
        raise ApiError(f"GitHub gave no usable answer to {url}: {error}") from None


def workflow() -> str:
    """The path of this run's workflow in the API."""
    return f"/actions/workflows/{quote(variable('GITHUB_WORKFLOW_REF').partition('@')[0].rpartition('/')[2])}"


def _object(data: bytes) -> dict[str, Any]:
    value = json.loads(data)
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value
