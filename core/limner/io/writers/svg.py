"""What figures and plots share: SVG elements in which a user's text stays text, and the choice of SVG or PNG."""

from html import escape

from limner.arrays import InputError
from limner.options import require_choice

FORMATS = ("svg", "png")
WIDTHS = (200, 8000)  # In pixels. A square of the largest is within what every browser can draw.
LETTER = 0.6  # The width of an ordinary letter, as a share of the font's size.


def element(name: str, /, *children: str, **attributes: object) -> str:
    """An element round `children`, which are markup. ``font_size=9`` gives ``font-size="9"``; None is left out."""
    given = ((key.rstrip("_").replace("_", "-"), value) for key, value in attributes.items() if value is not None)
    texts = ((key, f"{value:.6g}" if isinstance(value, float) else plain(value)) for key, value in given)
    shown = "".join(f' {key}="{value}"' for key, value in texts)
    return f"<{name}{shown}>{''.join(children)}</{name}>"


def plain(words: object) -> str:
    """`words` as markup, without the characters that XML forbids."""
    return escape("".join(c if c.isprintable() else " " for c in str(words)))


def text(words: object, x: object, y: object, **attributes: object) -> str:
    return element("text", plain(words), x=x, y=y, **attributes)


def document(width: int, height: int, *children: str, format: str, **attributes: object) -> bytes:
    """The bytes of a picture of this size in pixels."""
    require_choice(format, FORMATS, "format")
    names = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
    font, box = "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif", f"0 0 {width} {height}"
    svg = element("svg", *children, **names, width=width, height=height, viewBox=box, font_family=font, **attributes)
    if format == "svg":
        return svg.encode()
    try:
        import resvg_py
    except ImportError:
        raise InputError('Drawing text in a PNG file needs "pip install resvg-py". Or choose format="svg".') from None
    return bytes(resvg_py.svg_to_bytes(svg_string=svg))
