import pytest

from oxflow_brain import OxflowError
from oxflow_wiki.adapter import theme
from support import run, write


def test_a_material_with_no_place_for_our_parts_stops_the_build():
    with pytest.raises(OxflowError, match="no place for the search box"):
        theme.check("<header>Redesigned</header>", has_own_templates=False)


def test_a_sites_own_partials_still_build_strictly_and_get_a_note(tmp_path):
    files = {
        "mkdocs.yml": "site_name: Shop\ntheme: {name: material, custom_dir: own}\nplugins: [oxflow]",
        "docs/index.md": "# Shop",
        "own/partials/header.html": "<header>Our header</header>",
        "own/partials/nav.html": "<nav>Our menu</nav>",
    }
    said = run("mkdocs", "build", "--strict", cwd=write(tmp_path, files)).stderr
    assert "own templates have no place for the search box" in said
    assert "own templates have no place for the sidebar" in said
    assert "Our header" in (tmp_path / "site/search/index.html").read_text()
