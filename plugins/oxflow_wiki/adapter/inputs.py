"""The settings that a build runs with, and what it says about them and about the files that it read."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import get_plugin_logger

from oxflow_brain.brain import Brain
from oxflow_brain.findings import Code, Severity
from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.settings.mkdocs import CONFIG_FILES, docs_prefix, patterns_from_root
from oxflow_brain.support.console import printable
from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.text import counted

log = get_plugin_logger("oxflow")


def settings_of(config: MkDocsConfig, root: str | None) -> Settings:
    """The repo's settings, with the exclusions of the configuration that MkDocs is running."""
    file = Path(config.config_file_path)
    settings = load_settings(Path(root or file.parent))
    settings.require_no_slips()
    for warning in settings.warnings:
        log.warning(printable(warning))
    if "//" in (url := settings.site.mermaid_url) and "#sha" not in url and url != Settings().site.mermaid_url:
        log.warning("Diagrams show as text: end `site.mermaid_url` with `#sha384-` and the file's hash in base64.")
    if file.is_file():
        # A file such as `-f internal.yml` describes another site than the `mkdocs.yml` beside it.
        usual = settings.mkdocs_files if file.name in CONFIG_FILES else ()
        return replace(settings, mkdocs_files=tuple(dict.fromkeys((*usual, file.absolute()))))
    piped = (str(it.pattern) for spec in (config.exclude_docs, config.draft_docs) if spec for it in spec.patterns)
    patterns = patterns_from_root(piped, docs_prefix(config.docs_dir, settings.docs_root))
    return replace(settings, exclude=patterns + settings.exclude)


def report_findings(brain: Brain, *, strict: bool) -> None:
    problems = [finding for finding in brain.findings if finding.severity is not Severity.INFO]
    if host := brain.settings.host:  # MkDocs checks a host's links itself, and knows the pages that plugins make.
        pages = docs_prefix(host.docs_dir, brain.root)
        problems = [it for it in problems if not (it.code is Code.DEAD_LINK and it.source.startswith(pages))]
    for finding in problems:
        if strict or finding.severity is Severity.ERROR or finding.code is Code.UNREACHED:
            log.warning(printable(f"{finding.source}:{finding.line}: {finding.message} [{finding.code}]"))
    if problems and strict:
        raise OxflowError(f"Strict mode stops at {counted(len(problems), 'finding')}.")
    if problems:
        log.info(f"{counted(len(problems), 'problem')} in the files: see `oxflow-wiki check`.")


def skipped_files(brain: Brain) -> list[str]:
    """Counts the files that were read and left out. It names none, since a log may be public."""
    unreadable = {it.source for it in brain.findings if it.code in (Code.UNREADABLE, Code.OVER_LIMIT)}
    private = brain.resolver.files.withheld - unreadable - (brain.plan.used if brain.plan else set())
    reasons = {"private": private, "unreadable or past a limit (see `oxflow-wiki check`)": unreadable}
    counts = ", ".join(f"{len(paths)} {reason}" for reason, paths in reasons.items() if paths)
    return [f"Skipped {counted(len(private | unreadable), 'file')}: {counts}."] if counts else []
