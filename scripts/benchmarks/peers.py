"""Installs the other tools under `.tools/`, and sets each one up over a copy of the corpus."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from measure import PROGRAMS, PROJECT, Builder, progress

_TOOLS = PROJECT / ".tools"
_SETTINGS = Path(__file__).parent / "peer-settings"


def from_pypi(name: str) -> Path:
    """A program in an environment of its own, so that its dependencies cannot change ours."""
    programs = _TOOLS / "peers/bin"
    if not (programs / name).exists():
        progress(f"Installing {name} into .tools/peers")
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", name], stdout=sys.stderr, check=True)
    return programs / name


def material(corpus: Path, scratch: Path) -> Builder:
    name = f"Material {version('mkdocs-material')}"
    return _builder(name, [PROGRAMS / "mkdocs", "build", "--quiet"], corpus, scratch)


def zensical(corpus: Path, scratch: Path) -> Builder:
    program = from_pypi("zensical")
    return _builder(f"Zensical {_version(program, '--version')}", [program, "build"], corpus, scratch)


def hugo(corpus: Path, scratch: Path) -> Builder | None:
    program = _find_hugo()
    if program is None and shutil.which("micromamba"):
        progress("Installing Hugo into .tools/hugo")
        install = ["micromamba", "create", "--yes", "--quiet", "-p", str(_TOOLS / "hugo"), "-c", "conda-forge", "hugo"]
        subprocess.run(install, stdout=sys.stderr, check=True)
        program = _find_hugo()
    if program is None:
        progress("Leaving Hugo out: put `hugo` or `micromamba` on PATH.")
        return None
    shutil.copytree(_SETTINGS / "hugo", scratch)
    builder = _builder(f"Hugo {_version(program, 'version')}", [program, "--quiet"], corpus, scratch)
    # With an index.md at its top, Hugo would take the whole corpus for the attachments of one page.
    (builder.sources / "index.md").rename(builder.sources / "_index.md")
    return builder


def _builder(name: str, command: list[str | Path], corpus: Path, scratch: Path) -> Builder:
    sources = shutil.copytree(corpus, scratch / "docs")
    (sources / "index.md").write_text("# Benchmark\n")
    shutil.copy(_SETTINGS / "mkdocs.yml", scratch)
    return Builder(name, command, sources, scratch)


def _find_hugo() -> str | None:
    return shutil.which("hugo", path=f"{_TOOLS}/conda/bin:{_TOOLS}/hugo/bin") or shutil.which("hugo")


def _version(program: str | Path, argument: str) -> str:
    return re.findall(r"\d+(?:\.\d+)+", subprocess.check_output([program, argument], text=True))[0]
