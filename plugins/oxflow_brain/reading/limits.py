"""Limits far above real use. Past one, a file is skipped; below them all, reading takes linear time."""

MAX_FILE_BYTES = 5 * 1024 * 1024
MAX_FRONTMATTER_BYTES = 64 * 1024
MAX_NESTING = 100
MAX_ALIAS_GROWTH = 100_000
"""The characters that YAML aliases may add to a file, with one for each value."""


class LimitError(Exception):
    """A file is past a limit. The message is the cause, as a sentence."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.line = line
