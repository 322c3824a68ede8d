"""Files just under and just over each limit, read by the real command under a cap on memory and on CPU time."""

import json
import resource
import subprocess
import sys

import pytest

from oxflow_brain.reading.rules import MAX_ALIAS_GROWTH, MAX_FILE_BYTES, MAX_FRONTMATTER_BYTES, MAX_NESTING
from support import write

pytestmark = pytest.mark.slow

LOAD = """
import json, sys, oxflow_brain
brain = oxflow_brain.load(sys.argv[1])
print(json.dumps([list(brain.records), [(finding.code, finding.source) for finding in brain.findings]]))
"""


def load_capped(root):
    def cap():
        if sys.platform == "linux":  # macOS refuses this limit.
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    done = subprocess.run([sys.executable, "-c", LOAD, root], preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def filled(piece, size):
    return (piece * (size // len(piece) + 1))[:size]


LIMITS = {
    "file size": lambda over: filled("Plain words of a long page.\n\n", MAX_FILE_BYTES + over),
    "frontmatter size": lambda over: f"---\nnote: {'x' * (MAX_FRONTMATTER_BYTES - len('note: ') + over)}\n---\n",
    "nested YAML": lambda over: f"---\na: {'[' * (MAX_NESTING - 1 + over)}{']' * (MAX_NESTING - 1 + over)}\n---\n",
    "YAML aliases": lambda over: f"---\na: &a {'x' * 999}\nb: [{'*a, ' * (MAX_ALIAS_GROWTH // 1000 + over)}]\n---\n",
    "nested quotes": lambda over: ">" * (MAX_NESTING + over) + " deep",
    "nested lists": lambda over: "".join(f"{'  ' * level}- item\n" for level in range(MAX_NESTING + over)),
    "nested tags": lambda over: "<div>" * (MAX_NESTING + over),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_file_is_read_up_to_a_limit_and_skipped_past_it(tmp_path, limit):
    keys, findings = load_capped(
        write(tmp_path, {name: LIMITS[limit](over).encode() for over, name in enumerate(("under.md", "over.md"))})
    )
    assert keys == ["doc/under"]
    assert [source for code, source in findings if code == "over-limit"] == ["over.md"]


def test_bombs_are_skipped(tmp_path):
    laughs = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    chain = "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
    files = {f"{name}.md": f"---\na0: &a0 x\n{text}---\n" for name, text in (("laughs", laughs), ("chain", chain))}
    write(tmp_path, files | {"quotes.md": ">" * 500_000, "brackets.md": f"---\na: {'[' * 60_000}\n---\n"})
    with (tmp_path / "huge.md").open("wb") as sparse:
        sparse.truncate(8 << 30)
    keys, findings = load_capped(tmp_path)
    assert (keys, [code for code, _ in findings]) == ([], ["over-limit"] * 5)


AWKWARD = [
    " ",
    "a",
    "1",
    "1.",
    "a/",
    "[",
    "[[",
    "](",
    "<",
    "<!--",
    "<private ",
    "`",
    "*a ",
    "|",
    ",",
    "(",
    "a@",
    "x.md ",
    "ADR-",
]


def test_awkward_repetition_takes_linear_time(tmp_path):
    """At this size, any quadratic step runs into the cap."""
    files = {}
    for index, piece in enumerate([*AWKWARD, "[[a ]]", "Superseded by ", "<private></private>\n", "## Status\n"]):
        long, short = filled(piece, 60_000), filled(piece, 12_000).replace("\n", " ")
        head = f"---\nauthor: x{short}\nstatus: x{short}\ndate: 1{short}\nbranch: x{short}\nstory: 1{short}\n---\n"
        files[f"decisions/{index:04}-a.md"] = f"{head}# x{long}\n\nx{long}1".encode()
        files[f"status/sessions/{index}.md"] = (
            f"{head}# Files touched\n\nx{long}\n\n# Knowledge delta\n\nx{long}1".encode()
        )
    keys, _ = load_capped(write(tmp_path, files))
    assert sum(not key.startswith("dev/") for key in keys) == len(files)
