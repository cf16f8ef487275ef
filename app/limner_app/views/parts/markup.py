"""HTML for the text panes. Every string is escaped unless it is `Markup`, so a user's text stays text."""

from collections.abc import Iterable
from html import escape

import panel as pn
from markupsafe import Markup


def tag(element: str, /, *children: object, **attributes: object) -> Markup:
    """An element. ``data_send="x"`` gives ``data-send="x"``; attributes and children that are None are left out."""
    named = ((name.rstrip("_").replace("_", "-"), value) for name, value in attributes.items())
    shown = "".join(f' {name}="{_text(value)}"' for name, value in named if value is not None)
    return Markup(f"<{element}{shown}>{join(children)}</{element}>")


def join(parts: Iterable[object]) -> Markup:
    return Markup("".join(_text(part) for part in parts if part is not None))


def _text(part: object) -> str:
    return part if isinstance(part, Markup) else escape(str(part))


def button(label: object, send: str, value: object = None, **attributes: object) -> Markup:
    """A button that sends the message `send`, with its `value`."""
    return tag("button", label, type="button", data_send=send, data_value=value, **attributes)


def picker(label: str, send: str, value: object = None, *, many: bool = False, **attributes: object) -> Markup:
    """A button that asks for files, and sends them with the message."""
    return button(label, send, value, data_pick="many" if many else "one", **attributes)


def manual_link(label: str, page: str, **attributes: object) -> Markup:
    """A link to a page of the manual, such as "tutorials/count". It opens in a tab of its own."""
    return tag("a", label, href=f"manual/{page}.html", target="_blank", class_="manual", **attributes)


def chip(label: str, remove: Markup) -> Markup:
    return tag("li", tag("span", label, title=label), remove, class_="chip")


def cross(send: str, value: object, label: str) -> Markup:
    return button("×", send, value, aria_label=label, title=label, class_="cross")


def pane() -> pn.pane.HTML:
    return pn.pane.HTML("", margin=0, sizing_mode="stretch_width", disable_math=True, css_classes=["text"])


def show(target: pn.pane.HTML, *parts: object) -> None:
    target.object = str(join(parts))
