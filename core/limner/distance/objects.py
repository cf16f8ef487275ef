"""The whole pipeline, from a raw image to numbered objects."""

from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.distance.foreground import find_foreground
from limner.distance.splitting import split_objects
from limner.steps import Steps, part, stepwise


@stepwise
def find_objects(
    image: ArrayLike,
    *,
    channel_axis: int | None = None,
    polarity: str | None = None,
    smoothing: float | None = None,
    flatten: float | None = None,
    threshold: float | None = None,
    adaptive: bool = True,
    split: float = 0.5,
    min_size: float | None = None,
    max_size: float | None = None,
    keep_border: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """Number the objects, such as nuclei, in a raw 2-D or 3-D `image`: int32 labels from 1, and 0 for background.

    This is `find_foreground` and then `split_objects`, which describe the options.
    """
    finding = find_foreground.steps(
        image,
        channel_axis=channel_axis,
        polarity=polarity,
        smoothing=smoothing,
        flatten=flatten,
        threshold=threshold,
        adaptive=adaptive,
        spacing=spacing,
    )
    found = yield from part(finding, 0, 0.5)
    splitting = split_objects.steps(
        found.mask,
        image=found.flattened,
        split=split,
        min_size=min_size,
        max_size=max_size,
        keep_border=keep_border,
        spacing=spacing,
    )
    return (yield from part(splitting, 0.5, 1))
