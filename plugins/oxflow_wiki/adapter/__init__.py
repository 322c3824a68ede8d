"""All that knows MkDocs and Material. A move to another host replaces this package and nothing else."""

CONFIG_FILES = ("mkdocs.yml", "mkdocs.yaml")
