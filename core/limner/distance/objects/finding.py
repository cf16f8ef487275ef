"""The whole pipeline, from a raw image to numbered objects."""

from __future__ import annotations

from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.distance.channels import ALL, as_intensities
from limner.distance.checks import is_binary
from limner.distance.coverage.images.learned import learned_coverage
from limner.distance.coverage.images.threshold import find_foreground
from limner.distance.objects.filtering import filter_objects
from limner.distance.objects.splitting import split_coverage, split_objects
from limner.options import refuse_options, require_choice
from limner.steps import Steps, part, stepwise

ROUTES = ("network", "threshold")


@stepwise
def find_objects(
    image: ArrayLike,
    *,
    channel_axis: int | None = None,
    channel: int | str | None = None,
    published: bool = False,
    route: str | None = None,
    diameter: float | None = None,
    sensitivity: float | None = None,
    split: float | None = None,
    polarity: str | None = None,
    smoothing: float | None = None,
    flatten: float | None = None,
    threshold: float | None = None,
    adaptive: bool | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    keep_border: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """Number the objects, such as nuclei or colonies, in a raw image.

    By default a small network gives their coverage (`learned_coverage`), the stochastic distance transform of that is
    their depth, and a watershed of the depth parts them (`split_coverage`).

    Parameters
    ----------
    image : 2-D or 3-D array
        Of any real dtype and intensity scale. The objects may be bright or dark.
    channel_axis : int, optional
        The axis of the channels, if any.
    channel : int or "all", optional
        The channel to find objects in. By default it is the nuclear stain if the channels are separate stains, as
        `limner.io.default_channel` judges; a photograph or stained tissue is used whole.
    published : bool
        Use no network: threshold the image, and run the paper's watershed on the mask (see `split_objects`).
    route : {"network", "threshold"}, optional
        The threshold route is `find_foreground` and then `split_objects`. It suits objects that are not compact. It is
        taken if any of its options is given, or if the image has only two values and no network option is given.
    diameter : float, optional
        Network route: the objects' typical diameter in pixels, which is otherwise measured. Raise it if objects fall
        into pieces.
    sensitivity : float, optional
        Network route: from 0 to 1. Raise it from the default of 0.5 to gain faint objects.
    split : float, optional
        From 0, which parts nothing, to 1. Raise it from the default of 0.5 if neighbours stay joined. Not with
        `published`.
    polarity, smoothing, flatten, threshold, adaptive : optional
        Threshold route: see `find_foreground`.
    min_size, max_size, keep_border
        See `filter_objects`.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    int32 array
        Labels from 1, and 0 for the background.

    References
    ----------
    Öfverstedt, Lindblad and Sladoje, "Stochastic Distance Transform: Theory, Algorithms and Applications", 2020, §6.4.

    Examples
    --------
    >>> from limner.scenes.nuclei import nuclei
    >>> import numpy as np
    >>> image, truth = nuclei(np.random.default_rng(0), (96, 96), count=6)
    >>> int(find_objects(image).max()), int(find_objects(image, threshold=0.15).max())
    (6, 6)
    """
    require_choice(route, (None, *ROUTES), "route")
    require_choice(adaptive, (None, True, False), "adaptive")
    channels = as_intensities(image, channel_axis, channel)
    of_network = {"diameter": diameter, "sensitivity": sensitivity}
    of_threshold = {
        "polarity": polarity,
        "smoothing": smoothing,
        "flatten": flatten,
        "threshold": threshold,
        "adaptive": adaptive,
    }
    if route is None:
        asked = [any(value is not None for value in options.values()) for options in (of_network, of_threshold)]
        route = "threshold" if published or asked[1] or (not asked[0] and is_binary(channels)) else "network"
    if route == "network":
        refuse_options("on the network route", published=published or None, **of_threshold)
        seeing = learned_coverage.steps(channels, channel_axis=0, channel=ALL, diameter=diameter, spacing=spacing)
        seen = yield from part(seeing, 0, 0.75)
        splitting = split_coverage.steps(
            seen, sensitivity=sensitivity, split=0.5 if split is None else split, spacing=spacing
        )
        labels = yield from part(splitting, 0.75, 1)
        return filter_objects(labels, min_size=min_size, max_size=max_size, keep_border=keep_border)
    refuse_options("on the threshold route", **of_network)
    finding = find_foreground.steps(
        image,
        channel_axis=channel_axis,
        channel=channel,
        polarity=polarity,
        smoothing=smoothing,
        flatten=flatten,
        threshold=threshold,
        adaptive=adaptive is None or adaptive,
        spacing=spacing,
    )
    found = yield from part(finding, 0, 0.25)
    splitting = split_objects.steps(
        found.mask,
        published=published,
        split=split,
        min_size=min_size,
        max_size=max_size,
        keep_border=keep_border,
        spacing=spacing,
    )
    return (yield from part(splitting, 0.25, 1))
