"""What ``python build.py bench accuracy`` prints: each method's scores, and what each stage of its default adds.

Each module here serves one method. Its ``TABLES`` are functions that take the optional folder of research-only data, or
None where that is absent, and return rows. A function's docstring is its table's caption.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from limner.table import Table

SHARED = Path(__file__).resolve().parents[4] / "shared" / "data"


def print_tables(only):
    """Print, as Markdown, each table whose name, such as ``walker.ablation``, matches the expression `only`."""
    for method in iter_modules(__path__):
        for table in import_module(f"{__name__}.{method.name}").TABLES:
            name = f"{method.name}.{table.__name__}"
            if re.search(only, name):
                rows = Table.from_rows(list(table(SHARED if SHARED.is_dir() else None)))
                print(f"\n## {name}\n\n{inspect.getdoc(table)}\n\n{rows}".replace("| nan ", "| – "), flush=True)
