"""A Markdown extension that stops a build which runs without the plugin, and so without the privacy rules.

Zensical reads `mkdocs.yml` and skips the plugins that it does not know, but it loads every extension.
"""

from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor


class _Stop(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        raise RuntimeError(
            "The oxflow plugin is not running, so private pages would be published. Build this site with "
            "`oxflow-wiki build` or MkDocs, not with Zensical."
        )


class _Guard(Extension):
    def extendMarkdown(self, md: Markdown) -> None:  # noqa: N802
        md.preprocessors.register(_Stop(md), "oxflow-guard", priority=1000)


def makeExtension() -> Extension:  # noqa: N802
    return _Guard()
