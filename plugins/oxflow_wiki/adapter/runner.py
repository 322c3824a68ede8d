"""Runs MkDocs on any repo, with or without an `mkdocs.yml`."""

from __future__ import annotations

import errno
import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mkdocs.commands.build import build as run_build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from oxflow_brain.settings import Settings
from oxflow_brain.settings.mkdocs import by_name
from oxflow_brain.support.console import echo
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_wiki.adapter.build import UNNAMED
from oxflow_wiki.adapter.output import Request

log = logging.getLogger("mkdocs")


def build(
    settings: Settings, out: Path | None, profile: str | None, *, cache: bool, lock: bool | None, **options: Any
) -> str:
    """Returns the summary. `options` are those of MkDocs, and None leaves one as `mkdocs.yml` has it."""
    with _configured(settings, profile, **options) as (config, used):
        plugin: Any = config.plugins["oxflow"]
        plugin.request = Request(cache, lock is False, not out and Path(used["config_file"]) in settings.mkdocs_files)
        config.site_dir = str(out or config.site_dir)
        plugin.config.lock = plugin.config.lock if lock is None else lock
        config.plugins.on_startup(command="build", dirty=False)
        try:
            run_build(config)
        finally:
            config.plugins.on_shutdown()
        return str(plugin.summary)


def serve(settings: Settings, port: int, *, profile: str | None) -> None:
    from mkdocs.commands.serve import serve as run_server

    with _configured(settings, profile, dev_addr=f"127.0.0.1:{port}") as (_, options):
        log.setLevel(logging.INFO)
        try:
            run_server(**options)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise OxflowError(f"Port {port} is in use. Choose another with --port.") from None


@contextmanager
def _configured(
    settings: Settings, profile: str | None, **options: Any
) -> Iterator[tuple[MkDocsConfig, dict[str, Any]]]:
    """The loaded configuration, and the options that load it again."""
    handler = _Terminal()
    log.addHandler(handler)
    try:
        with tempfile.TemporaryDirectory(prefix="oxflow-") as scratch:
            yield _load(settings, Path(scratch), profile, options)
    except MkDocsException as error:
        cause = error.__context__ and error.__context__.__cause__
        raise (UsageError if isinstance(cause, UsageError) else OxflowError)("The site was not built.") from None
    finally:
        log.removeHandler(handler)


def _load(
    settings: Settings, scratch: Path, profile: str | None, options: dict[str, Any]
) -> tuple[MkDocsConfig, dict[str, Any]]:
    (scratch / "docs").mkdir()
    ours = {"profile": profile} if profile else {}
    for file, _ in settings.mkdocs:  # Raises if a file's exclusions cannot be read.
        is_for_us = b"oxflow" in file.read_bytes()
        log.disabled = not is_for_us
        try:
            own = options | _own_options(file, settings, ours, scratch / "docs")
            return load_config(**own), own
        except (MkDocsException, AttributeError, TypeError) as error:
            if is_for_us:
                raise UsageError(f"{file} cannot be used: {getattr(error, 'message', error)}") from None
            echo(f"note: {file.name} is for another site and does not load here. Only its exclusions hold.", err=True)
        finally:
            log.disabled = False
    (scratch / "mkdocs.yml").write_text(f"site_name: {UNNAMED}\ntheme: material\n")
    options |= {"config_file": str(scratch / "mkdocs.yml"), "plugins": {"oxflow": {"root": str(settings.repo), **ours}}}
    return load_config(site_dir=str(settings.docs_root / "site"), **options), options


def _own_options(file: Path, settings: Settings, ours: dict[str, str], empty_folder: Path) -> dict[str, Any]:
    """What makes a repo's own `mkdocs.yml` build the wiki."""
    with file.open("rb") as stream:
        values = yaml_load(stream, get_yaml_loader(config=MkDocsConfig(str(file))))
    plugins = by_name(values.get("plugins"))
    if settings.repo != settings.docs_root and not plugins.get("oxflow", {}).get("root"):
        ours = ours | {"root": str(settings.repo)}  # The code repo has privacy patterns of its own.
    has_pages = (file.parent / values.get("docs_dir", "docs")).is_dir()
    return {
        "config_file": str(file),
        "plugins": None if "oxflow" in plugins and not ours else plugins | {"oxflow": plugins.get("oxflow", {}) | ours},
        "docs_dir": None if has_pages else str(empty_folder),
    }


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        echo(level + self.format(record).removeprefix("oxflow: "), err=True)
