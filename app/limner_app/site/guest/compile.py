"""Under Pyodide: turn each ``.py`` of /job/sources.zip into a ``.pyc`` of /job/compiled.zip, and copy the rest."""

import marshal
import warnings
import zipfile
from importlib.util import MAGIC_NUMBER

UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # PEP 552: no date, and no source to compare with.
LARGE = tuple(f"site-packages/{name}/" for name in ("bokeh", "jinja2", "narwhals", "numpy", "panel", "param"))


def level(name: str) -> int:
    """The large libraries lose their docstrings. The project and the decoders stay as they were tested."""
    return 2 if name.startswith(LARGE) or not name.startswith("site-packages/") else 0


warnings.simplefilter("ignore", SyntaxWarning)
with zipfile.ZipFile("/job/sources.zip") as sources, zipfile.ZipFile("/job/compiled.zip", "w") as compiled:
    for name in sources.namelist():
        if name.endswith(".py"):
            code = compile(
                sources.read(name), f"/lib/python3.14/{name}", "exec", dont_inherit=True, optimize=level(name)
            )
            compiled.writestr(f"{name}c", UNCHECKED + marshal.dumps(code))
        else:
            compiled.writestr(name, sources.read(name))
