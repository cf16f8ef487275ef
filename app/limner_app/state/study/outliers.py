"""Images whose result is unlike that of the others, and so worth a look."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from limner_app.state.display.pictures import number
from limner_app.state.study.outcomes import EXTENTS, ImageResult

_FEWEST = 5  # With fewer images there is no telling what is usual.
_FEWEST_IN_CONDITION = 3
_LIMIT = 3.5  # Iglewicz and Hoaglin's limit for the modified z-score.
_DEVIATIONS_PER_MAD = 1.4826  # Of a normal distribution.
_LEAST_SPREAD = 0.1  # Of the logarithm: however alike the others are, a figure within 42% of theirs is no outlier.


def main_figure(figures: Mapping[str, float]) -> tuple[str, float] | None:
    """The name and value that stand for an image in the list."""
    answers = (
        (k, value) for k, value in figures.items() if k.startswith((*EXTENTS, "Objects")) and not np.isnan(value)
    )
    return next(answers, next(iter(figures.items()), None))


def outliers(results: Sequence[ImageResult]) -> dict[str, str]:
    """A sentence by id for each image whose main figure, or typical object, is far from those of its condition."""
    found: dict[str, str] = {}
    done = [each for each in results if each.state == "done" and not each.excluded]
    measures: tuple[Callable[[ImageResult], tuple[str, float] | None], ...] = (_typical_size, _main)
    for measure in measures:
        measured = [(each, *pair) for each in done if (pair := measure(each)) and 0 <= pair[1] < np.inf]
        for name in {each[1] for each in measured}:  # A count is not compared with a share.
            alike = [each for each in measured if each[1] == name]
            found |= _far(alike) if len(alike) >= _FEWEST else {}
    return found | dict(_of_another_depth(done))


def _of_another_depth(done: Sequence[ImageResult]) -> Iterator[tuple[str, str]]:
    """One 8-bit copy among 16-bit originals spoils every mean and threshold of intensity, and no count shows it."""
    dtypes = {each.id: each.outcome.dtype for each in done if each.outcome}
    for usual, _ in Counter(dtypes.values()).most_common(1):
        for image, dtype in dtypes.items():
            if dtype != usual:
                yield image, f"Its values are {dtype}, where {usual} is usual, so its intensities may not compare."


def _main(result: ImageResult) -> tuple[str, float] | None:
    return main_figure(result.figures)


def _typical_size(result: ImageResult) -> tuple[str, float] | None:
    size = result.outcome and result.outcome.typical_size
    return ("Median pixels in an object", size) if size else None


def _far(measured: Sequence[tuple[ImageResult, str, float]]) -> Iterator[tuple[str, str]]:
    """Figures are compared by ratio, so that conditions of unlike size share one spread."""
    values, conditions = np.array([each[2] for each in measured], float), np.array([m[0].condition for m in measured])
    usual = np.full(len(values), np.median(values))
    for condition in set(conditions.tolist()):
        if (members := conditions == condition).sum() >= _FEWEST_IN_CONDITION:
            usual[members] = np.median(values[members])
    # One more or less is nothing in a small count, and the offset keeps a value of 0 finite.
    offset = 3 if (values == values.round()).all() else 0.01 * values.max()
    ratios = np.log((values + offset) / (usual + offset))
    spread = max(_DEVIATIONS_PER_MAD * float(np.median(abs(ratios))), _LEAST_SPREAD)
    for at in np.flatnonzero(abs(ratios) > _LIMIT * spread).tolist():
        result, name, value = measured[at]
        yield result.id, f"{name}: {number(value)}, where {number(float(usual[at]))} is usual."
