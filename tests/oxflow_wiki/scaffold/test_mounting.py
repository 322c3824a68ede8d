import pytest

from oxflow_brain.settings.mkdocs import MkDocsFile
from oxflow_wiki.scaffold import mount_in
from support import run, write

HEAD = "site_name: Ours  # as in the logo\ntheme:\n  name: material\n"


@pytest.mark.parametrize(
    ("plugins", "others"),
    [
        ("", ["search"]),
        ("plugins:\n  # Ours\n  - tags:\n      enabled: !ENV [CI, false]\nextra: {}\n", ["tags"]),
        ("plugins:\n- search\n- tags\n", ["search", "tags"]),
        ("plugins: [search]", ["search"]),
        ("plugins: []\n", []),
        ("plugins:\n    search: {}\n", ["search"]),
    ],
)
def test_the_plugin_joins_the_list_however_it_is_written(tmp_path, plugins, others):
    path = write(tmp_path, {"mkdocs.yml": HEAD + plugins}) / "mkdocs.yml"
    assert mount_in(MkDocsFile.read(path))
    site = MkDocsFile.read(path)
    assert (site.mount, [name for name in site.plugins if name != "oxflow"]) == ("wiki/", others)
    assert path.read_text().startswith(HEAD)
    assert not mount_in(site)


def test_init_mounts_the_wiki_in_a_site_that_it_finds(tmp_path):
    write(tmp_path, {"mkdocs.yml": HEAD, "docs/index.md": "# Ours\n", "docs/wiki.md": "# About wikis\n"})
    assert "appended  mkdocs.yml" in run("oxflow-wiki", "init", tmp_path).stdout
    run("mkdocs", "build", "--strict", cwd=tmp_path)
    assert "oxflow-wiki init" not in (tmp_path / "site/team-wiki/index.html").read_text()
    assert (tmp_path / "site/search/search_index.json").exists()
