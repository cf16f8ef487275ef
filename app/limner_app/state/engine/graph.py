"""Calls to `limner` as data. The page, each image's job and "Copy as Python" all read the same graph of them."""

import copy
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from limner.arrays import InputError
from limner.io.sources import FileError
from limner.steps import Progress, Steps, drain
from limner_app.state.project.document import File


@dataclass(frozen=True, eq=False)
class Node:
    """A call that has not been made yet. Make one with `call` or `view`; equal calls are the same object.

    An argument is a node, a `File` (its bytes here, its path in a script), a tuple of arguments, or plain data.
    """

    name: str | None
    function: "Callable[..., Any] | Node"
    arguments: tuple[Hashable, ...]
    options: tuple[tuple[str, Hashable], ...]

    def dot(self, attribute: str) -> "Node":
        return view(getattr, self, attribute)

    def at(self, *index: Hashable) -> "Node":
        return view(operator.getitem, self, index[0] if len(index) == 1 else index)

    def inputs(self) -> Iterator["Node"]:
        return _nodes_in((self.function, self.arguments, self.options))

    def __reduce__(self) -> tuple[Any, ...]:
        return _node, (self.name, self.function, self.arguments, self.options)  # So that equal calls stay one object.


_NODES: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()


def call(name: str | None, function: Callable[..., Any] | Node, /, *arguments: Hashable, **options: Hashable) -> Node:
    """A call whose result is kept while any workspace needs it. `name` is its variable in a script."""
    return _node(name, function, arguments, tuple(options.items()))


def _node(*fields: Any) -> Node:
    return _NODES.setdefault(fields, Node(*fields))


def view(function: Callable[..., Any] | Node, /, *arguments: Hashable, **options: Hashable) -> Node:
    """A call that is cheap enough to repeat whenever it is asked for."""
    return call(None, function, *arguments, **options)


def contents(file: File) -> Node:
    """The bytes of `file`, for a function that takes no path."""
    return view(bytes, file)


def ancestry(nodes: Iterable[Node]) -> list[Node]:
    """`nodes` and all that they depend on, each once, every node after its inputs."""
    seen: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in seen:
            for parent in node.inputs():
                visit(parent)
            seen[node] = None

    for node in nodes:
        visit(node)
    return list(seen)


def _nodes_in(value: object) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _nodes_in(item)


def _blamed(error: InputError, node: Node) -> InputError:
    """`error` under the name of the file at fault, if `node` reads a file or a series of them."""
    source = node.arguments[0] if node.arguments else ()
    names = [file.name for file in (source if isinstance(source, tuple) else (source,)) if isinstance(file, File)]
    if not names:
        return error
    if isinstance(error, FileError):
        return FileError(names[error.index], error.reason)
    return FileError(f"{names[0]} and {len(names) - 1} more" if names[1:] else names[0], str(error))


@dataclass(frozen=True)
class Partial:
    """A node in progress, and its value so far."""

    node: Node
    value: Any


class Results:
    """The values of nodes, each computed once. A call that is interrupted resumes when it is asked for again."""

    def __init__(self, known: Mapping[Node, Any] | None = None) -> None:
        self.known = dict(known or {})
        self.running: Node | None = None  # The node whose progress was yielded last.
        self._started: dict[Node, Steps[Any]] = {}

    def steps(self, target: Node) -> Steps[Any]:
        """Compute `target` and what it depends on."""
        for node in self._missing(target):
            if node not in self.known:
                try:
                    self.known[node] = yield from self._compute(node)
                except InputError as error:
                    raise _blamed(error, node) from error.__cause__
                yield Progress("Updating", 1)  # Events come in between two calls, even if neither has steps.
        return self.peek(target)

    def value(self, target: Node) -> Any:
        return drain(self.steps(target))

    def is_ready(self, target: Node, partial: Partial | None = None) -> bool:
        return not self._missing(target, partial)

    def peek(self, target: Hashable, partial: Partial | None = None) -> Any:
        """The value of a `target` that is ready, with `partial` standing in for its node."""
        if isinstance(target, tuple):
            return tuple(self.peek(item, partial) for item in target)
        if not isinstance(target, Node):
            return target.data if isinstance(target, File) else target
        if partial is not None and target is partial.node:
            return partial.value
        if target.name is not None or target in self.known:
            return self.known[target]
        function, arguments, options = self.peek((target.function, target.arguments, target.options), partial)
        return function(*arguments, **dict(options))

    def basis(self, targets: Iterable[Node]) -> dict[Node, Any]:
        """Just the known values that `targets` begin from, so that they can be computed elsewhere.

        An object may remember its last call, as a walker does. It is copied, so that calls made here do not change it.
        """
        seen, due = set[Node](), list(targets)
        while due:
            if (node := due.pop()) not in seen:
                seen.add(node)
                due += () if node in self.known else node.inputs()
        needed = {node: self.known[node] for node in seen if node in self.known}
        return {node: value if hasattr(value, "dtype") else copy.copy(value) for node, value in needed.items()}

    def keep(self, targets: Iterable[Node]) -> None:
        """Forget whatever `targets` do not depend on."""
        needed = set(ancestry(targets))
        self.known = {node: value for node, value in self.known.items() if node in needed}
        self._started = {node: steps for node, steps in self._started.items() if node in needed}

    def _missing(self, target: Node, partial: Partial | None = None) -> list[Node]:
        if target in self.known or (partial is not None and target is partial.node):
            return []
        missing = [node for parent in target.inputs() for node in self._missing(parent, partial)]
        return list(dict.fromkeys(missing if target.name is None else [*missing, target]))

    def _compute(self, node: Node) -> Steps[Any]:
        if node not in self._started:
            function, arguments, options = self.peek((node.function, node.arguments, node.options))
            if not hasattr(function, "steps"):
                return function(*arguments, **dict(options))
            self._started[node] = function.steps(*arguments, **dict(options))
        while True:
            steps = self._started.pop(node)  # One that raises is not put back.
            try:
                progress = next(steps)
            except StopIteration as finished:
                return finished.value
            self._started[node], self.running = steps, node
            yield progress
