"""Modules that load on first use, so that the page starts with only the method that it shows."""

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def on_demand(package: str, homes: Mapping[str, str] | None = None) -> Callable[[str], Any]:
    """A ``__getattr__`` for `package` that imports its modules, and each name in `homes` from the module given."""

    def load(name: str) -> Any:
        if homes and name in homes:
            return getattr(import_module(f"{package}.{homes[name]}"), name)
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return load
