"""Under Pyodide: turn each ``.py`` of /job/sources.zip into a ``.pyc`` of /job/compiled.zip, and copy the rest."""

import marshal
import warnings
import zipfile
from importlib.util import MAGIC_NUMBER

UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # PEP 552: no date, and no source to compare with.

warnings.simplefilter("ignore", SyntaxWarning)
with zipfile.ZipFile("/job/sources.zip") as sources, zipfile.ZipFile("/job/compiled.zip", "w") as compiled:
    for name in sources.namelist():
        if name.endswith(".py"):
            code = compile(sources.read(name), f"/lib/python3.14/{name}", "exec", dont_inherit=True)
            compiled.writestr(f"{name}c", UNCHECKED + marshal.dumps(code))
        else:
            compiled.writestr(name, sources.read(name))
