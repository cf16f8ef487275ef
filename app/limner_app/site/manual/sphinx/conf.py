"""Sphinx's settings for the manual. The build puts a copy of ``limner`` beside this file."""

import re
import sys
from importlib.metadata import files
from pathlib import Path
from typing import Any

from docutils import nodes

sys.path.insert(0, str(Path(__file__).parent))

project, html_title = "Limner", "Limner manual"
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
myst_heading_anchors = 3
myst_update_mathjax = smartquotes = False
highlight_language, default_role = "none", "literal"

autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # The docstrings give the types, with their shapes.
numpydoc_show_class_members = False
suppress_warnings = ["ref.citation"]  # A docstring may list a reference without citing it.
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_theme_options = {
    f"{mode}_css_variables": {f"color-brand-{part}": colour for part in ("primary", "content", "visited")}
    for mode, colour in {"light": "#0b63ab", "dark": "#6db8f2"}.items()
}
html_static_path, templates_path, html_css_files = ["static"], ["templates"], ["manual.css"]
html_favicon = "static/icon.svg"
html_copy_source = html_show_copyright = html_show_sphinx = html_domain_indices = html_use_index = False

SHIPPED = ("sphinx", "furo", "pygments", "snowballstemmer")  # Their scripts and styles are in the manual.


def link_names(app: Any, page: Any, name: str) -> None:
    """Link each function or class that a page names in code to its entry in the reference."""
    entries = app.env.get_domain("py").objects
    known = {full: entry for full, entry in entries.items() if entry.objtype != "module" and not entry.aliased}
    for code in list(page.findall(nodes.literal)):
        called = re.fullmatch(r"(\w*[A-Z_.][\w.]*|sdt|denoise)(\(.*\))?", code.astext())
        if called is None or isinstance(code.parent, nodes.reference | nodes.title):
            continue
        pattern = rf"(limner\.([a-z]+\.){{0,2}})?{re.escape(called[1])}"
        if matches := [full for full in known if full.endswith(called[1]) and re.fullmatch(pattern, full)]:
            entry = known[min(matches, key=len)]
            link = nodes.reference(refuri=f"{app.builder.get_relative_uri(name, entry.docname)}#{entry.node_id}")
            code.parent.replace(code, link)
            link += code


def link_pictures(app: Any, page: Any, name: str) -> None:
    """A click shows a picture at its full size."""
    for picture in list(page.findall(nodes.image)):
        link = nodes.reference(refuri=f"{'../' * name.count('/')}_images/{Path(picture['uri']).name}")
        picture.parent.replace(picture, link)
        link += picture


def write_licences(app: Any, _: object) -> None:
    found = (
        file for name in SHIPPED for file in files(name) or () if re.search("dist-info.*(LICEN|COPYING)", str(file))
    )
    text = "".join(f"{'=' * 80}\n{file.parts[0]}\n{'=' * 80}\n\n{file.read_text('utf-8')}\n" for file in found)
    (app.outdir / "licences.txt").write_text(text, encoding="utf-8")


def setup(app: Any) -> None:
    app.connect("doctree-resolved", link_names)
    app.connect("doctree-resolved", link_pictures)
    app.connect("build-finished", write_licences)
