"""Long algorithms as generators, so that progress, animation and Cancel come from the same code as the plain call."""

import functools
import inspect
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """What a long algorithm yields between two pieces of work.

    Attributes
    ----------
    stage : str
        A word or two for the user, such as "Solving".
    fraction : float
        The share of the work that is done, from 0 to 1.
    preview : callable, optional
        Builds the result so far. It costs nothing unless called, and is valid until the generator resumes.
    """

    stage: str
    fraction: float
    preview: Callable[[], Any] | None = None


Steps = Generator[Progress, None, T]


def drain(steps: Steps[T]) -> T:
    """Run `steps` to the end and return its result."""
    while True:
        try:
            next(steps)
        except StopIteration as finished:
            return finished.value


def part(
    steps: Steps[T], start: float, stop: float, preview: Callable[[Any], Any] | None = None, *, stage: str | None = None
) -> Steps[T]:
    """Run `steps` as the share from `start` to `stop` of a longer job. A `stage` replaces its own stages' names.

    Its previews are of another type than the longer job's, so they are dropped unless `preview` converts them.
    """

    def converted(inner: Callable[[], Any] | None) -> Callable[[], Any] | None:
        return None if inner is None or preview is None else lambda: preview(inner())

    while True:
        try:
            now = next(steps)
        except StopIteration as finished:
            return finished.value
        yield Progress(stage or now.stage, start + (stop - start) * now.fraction, converted(now.preview))


class stepwise(Generic[P, T]):
    """Decorate a generator function: ``f(...)`` returns its result, and ``f.steps(...)`` is the generator itself."""

    def __init__(self, steps: Callable[P, Steps[T]]) -> None:
        self.steps = steps
        functools.update_wrapper(self, steps)
        self.__signature__ = inspect.signature(steps).replace(return_annotation=inspect.Signature.empty)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        return drain(self.steps(*args, **kwargs))

    def __reduce__(self) -> str:
        return self.steps.__qualname__  # Pickled by name, as a function is, so that process pools accept it.
