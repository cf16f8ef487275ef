"""Long algorithms as generators, so that progress, animation and Cancel come from the same code as the plain call."""

import functools
import inspect
import re
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, ParamSpec, Protocol, TypeVar, cast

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


class Stepwise(Protocol[P, T]):
    """A function whose attribute `steps` does the same work as a generator."""

    steps: Callable[P, Steps[T]]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T: ...


def stepwise(steps: Callable[P, Steps[T]]) -> Stepwise[P, T]:
    """Turn a generator function into a plain function that runs it to its end.

    Parameters
    ----------
    steps : callable
        A generator function that yields `Progress` and returns its result.

    Returns
    -------
    function
        It has the name, parameters and docstring of `steps`, and returns the result. Its attribute ``steps`` is the
        generator function itself.

    Examples
    --------
    >>> @stepwise
    ... def double(number):
    ...     yield Progress("Doubling", 0)
    ...     return 2 * number
    >>> double(4), next(double.steps(4)).stage
    (8, 'Doubling')
    """

    @functools.wraps(steps)
    def function(*args: P.args, **kwargs: P.kwargs) -> T:
        return drain(steps(*args, **kwargs))

    signature = inspect.signature(steps)
    returned = re.fullmatch(r"Steps\[(.*)\]", str(signature.return_annotation))
    result = returned[1] if returned else signature.empty
    vars(function).update(steps=steps, __signature__=signature.replace(return_annotation=result))
    return cast(Stepwise[P, T], function)
