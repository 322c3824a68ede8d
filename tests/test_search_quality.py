"""The two benchmarks of ranking, with the figures that they must reach."""

import re

import pytest

from support import PROJECT, run, shared

pytestmark = pytest.mark.slow


def benchmark(*arguments):
    return run("python", PROJECT / "scripts/benchmarks/relevance.py", *arguments, cwd=PROJECT).stdout


def test_judged_questions():
    table = benchmark("judged", shared("search"), "--no-peers")
    assert float(re.search(r"oxflow-wiki \| ([0-9.]+)", table)[1]) >= 0.41


def test_known_items():
    repos = sorted(path for path in shared("repos").iterdir() if path.is_dir())
    shares = re.findall(r"([0-9.]+)%", benchmark("known", *repos, "--each", "10"))
    assert len(shares) == 6
    assert min(map(float, shares)) >= 90
