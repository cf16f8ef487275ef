"""The manual: whole, self-contained, and refused if a page is broken."""

import re
from posixpath import dirname, join, normpath

import pytest

import limner
from limner_app.site import BuildError, manual


@pytest.fixture(scope="module")
def files():
    return manual.collect()


def test_every_page_needs_only_files_of_the_manual(files):
    for name in (name for name in files if name.endswith(".html")):
        needed = re.findall(r'<(?:script|img|link)\b[^>]*\b(?:src|href)="([^"?#]+)', files[name].decode())
        assert {normpath(join(dirname(name), each)) for each in needed} <= set(files), name
    styles = b"".join(data for name, data in files.items() if name.endswith(".css"))
    assert not re.search(rb"@import|url\(.?http", styles)


@pytest.mark.parametrize("package", ["walker", "contour", "distance", "edges", "io", "measure", "features", "objects"])
def test_the_reference_has_each_public_function_and_class(files, package):
    module, page = getattr(limner, package), files[f"manual/reference/limner.{package}.html"].decode()
    offered = {name for name in module.__all__ if callable(getattr(module, name))}
    assert offered <= set(re.findall(rf'id="limner\.{package}\.(\w+)"', page))


def test_a_name_in_a_page_links_to_its_reference(files):
    assert b'href="../reference/limner.html#limner.find_objects"' in files["manual/tutorials/python.html"]


def test_a_broken_link_an_unknown_anchor_and_a_missing_picture_each_fail_the_build(tmp_path):
    page = b"# Title\n\n[a](gone.md) [b](index.md#nowhere) ![c](lost.webp)\n"
    with pytest.raises(BuildError) as failure:
        manual.render({"index.md": page}, {}, tmp_path)
    assert all(name in str(failure.value) for name in ("gone", "nowhere", "lost.webp"))


def test_only_a_change_that_shows_builds_it_again():
    source = b'class A:\n    def f(self, x=1):\n        """Twice."""\n        return 2 * x\n'
    assert manual.outline(source.replace(b"2 * x", b"x + x")) == manual.outline(source)
    for old, new in ((b"Twice", b"Double"), (b"x=1", b"x=2")):
        assert manual.outline(source.replace(old, new)) != manual.outline(source)
