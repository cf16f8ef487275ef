"""Writes a graph of calls as the Python script that makes them."""

import dataclasses
import inspect
import math
import operator
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from limner_app.state.engine.graph import Node, ancestry
from limner_app.state.project.document import File

_WIDTH = 110
_FOLDER = "limner-results"  # Inputs lie in the working folder itself, so nothing written here replaces one.


@dataclass(frozen=True)
class Script:
    """Python source, and the files that it reads from its working folder."""

    text: str
    files: tuple[File, ...]


def write_script(outputs: Mapping[str, Node], saved: Mapping[str, Node]) -> Script:
    """A script that leaves each of `outputs` in the variable of its name, and writes the bytes `saved` to files."""
    return _Writer(outputs).script(saved)


def safe_name(name: str) -> str:
    """`name` without folders or the characters that some file systems refuse."""
    last = name.replace("\\", "/").rpartition("/")[2]
    return "".join(c if c.isprintable() and c not in '<>:"|?*' else "_" for c in last).strip(". ") or "file"


class _Writer:
    def __init__(self, outputs: Mapping[str, Node]) -> None:
        self._outputs = outputs
        self._variables = {node: name for name, node in outputs.items() if node.name is not None}
        self._uses = Counter(list(outputs))
        self._modules = {"limner"}
        self._files: dict[File, str] = {}

    def script(self, saved: Mapping[str, Node]) -> Script:
        lines = []
        for node in ancestry([*self._outputs.values(), *saved.values()]):
            if node.name is not None:
                source = self._call(node)
                if node not in self._variables:
                    self._uses[node.name] += 1
                    self._variables[node] = node.name + ("" if (n := self._uses[node.name]) == 1 else f"_{n}")
                lines.append(f"{self._variables[node]} = {source}")
        named = ((name, self._source(node)) for name, node in self._outputs.items())
        lines += [f"{name} = {source}" for name, source in named if name != source]
        if saved:
            self._modules.add("pathlib")
            lines += ["", f"folder = pathlib.Path({_FOLDER!r})", "folder.mkdir(exist_ok=True)"]
            lines += [f"(folder / {name!r}).write_bytes({self._source(node)})" for name, node in saved.items()]
        imports = [f"import {module}" for module in sorted(self._modules)]
        files = tuple(dataclasses.replace(file, name=name) for file, name in self._files.items())
        return Script("\n".join([*imports, "", *lines, ""]), files)

    def _source(self, value: Any) -> str:
        if isinstance(value, Node):
            return self._variables[value] if value.name is not None else self._call(value)
        if isinstance(value, File):
            return repr(self._file_name(value))
        if isinstance(value, tuple):
            items = [self._source(item) for item in value]
            if any(dataclasses.is_dataclass(item) for item in value) and sum(map(len, items)) > _WIDTH // 2:
                return "[\n" + "".join(f"    {item},\n" for item in items) + "]"
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        if dataclasses.is_dataclass(value):
            return self._invoke(type(value), (), vars(value))
        return "..." if value is ... else 'float("nan")' if value is math.nan else repr(value)

    def _call(self, node: Node) -> str:
        if node.function is bytes:
            self._modules.add("pathlib")
            return f"pathlib.Path({self._source(node.arguments[0])}).read_bytes()"
        if node.function is getattr:
            return f"{self._source(node.arguments[0])}.{node.arguments[1]}"
        if node.function is operator.getitem:
            owner, index = node.arguments
            indices = index if isinstance(index, tuple) else (index,)
            return f"{self._source(owner)}[{', '.join(map(self._source, indices))}]"
        return self._invoke(node.function, node.arguments, dict(node.options))

    def _invoke(self, function: Any, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> str:
        if isinstance(function, Node):
            name, defaults = self._source(function), {}
        else:
            name, defaults = self._public_name(function), _defaults(function)
        given = (f"{key}={self._source(v)}" for key, v in options.items() if key not in defaults or v != defaults[key])
        return f"{name}({', '.join([*map(self._source, arguments), *given])})"

    def _public_name(self, function: Any) -> str:
        """The dotted name of `function` in the outermost package that offers it."""
        if isinstance(function, np.ufunc):
            self._modules.add("numpy")
            return f"numpy.{function.__name__}"
        path, name = function.__module__.split("."), function.__qualname__
        head = name.partition(".")[0]
        owner = getattr(sys.modules[function.__module__], head)
        packages = (".".join(path[:depth]) for depth in range(1, len(path) + 1))
        module = next(package for package in packages if getattr(sys.modules[package], head, None) is owner)
        self._modules.add(module)
        return f"{module}.{name}"

    def _file_name(self, file: File) -> str:
        name = safe_name(file.name)
        while file not in self._files and name in self._files.values():
            name = f"other-{name}"
        return self._files.setdefault(file, name)


def _defaults(function: Any) -> dict[str, Any]:
    parameters = () if isinstance(function, np.ufunc) else inspect.signature(function).parameters.values()
    return {parameter.name: parameter.default for parameter in parameters if parameter.default is not parameter.empty}
