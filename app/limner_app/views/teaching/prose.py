"""A lesson's Markdown as HTML: no raw HTML and no pictures, with LaTeX between dollar signs as MathML."""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup

from limner_app.views.parts.markup import tag

_FORMULA = re.compile(r"\$\$([^$]+)\$\$|\$([^\s$](?:[^$]*[^\s$])?)\$(?!\d)")
_SAFE_ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "width", "linethickness"}


@lru_cache(maxsize=256)
def render(text: str, *, inline: bool = False) -> Markup:
    """Paragraphs, or if `inline` the words alone."""
    markdown = MarkdownIt("commonmark", {"html": False}).disable("image")
    markdown.inline.ruler.before("escape", "formula", _find_formula)
    markdown.add_render_rule("formula", lambda _, tokens, index, *rest: _formula(tokens[index]))
    markdown.add_render_rule("link_open", _link)
    return Markup(markdown.renderInline(text) if inline else markdown.render(text))


def _find_formula(state: Any, silent: bool) -> bool:
    match = _FORMULA.match(state.src, state.pos, state.posMax)
    if match:
        if not silent:
            token = state.push("formula", "math", 0)
            token.content, token.info = match[1] or match[2], "block" if match[1] else "inline"
        state.pos = match.end()
    return bool(match)


def _formula(token: Any) -> str:
    try:
        return str(_mathml(convert_to_element(token.content, display=token.info)))
    except Exception:  # The converter's errors share no base class. The author sees what it could not read.
        return str(tag("code", token.content))


def _mathml(element: Element) -> Markup:
    """Written out afresh, since LaTeX can ask for links and styles, and the converter does not escape text."""
    attributes = {name: value for name, value in element.attrib.items() if name in _SAFE_ATTRIBUTES}
    return tag(element.tag, html.unescape(element.text or ""), *map(_mathml, element), **attributes)


def _link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    tokens[index].attrs.update(target="_blank", rel="noreferrer")
    return renderer.renderToken(tokens, index, options, env)
