"""What an agent reads from us, apart from the plugin's prompts."""

from pathlib import Path


def fill(name: str, **values: object) -> str:
    return (Path(__file__).parent / f"{name}.md").read_text(encoding="utf-8").strip().format(**values)
