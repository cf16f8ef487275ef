"""The paper's table: train on one half of a set of images, and score each method on the other half."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from limner.arrays import Array, InputError, as_channels, as_mask, require_shape
from limner.contour.cells import Grid
from limner.contour.prior.training import train_prior
from limner.contour.segment import active_contour
from limner.contour.starts import box
from limner.io import read_image, read_labels
from limner.metrics.overlap import overlap_scores
from limner.options import Rng, as_generator
from limner.scenes.leaves import leaf_scene
from limner.steps import Steps, part, stepwise
from limner.table import Table


@stepwise
def compare_methods(
    images: Sequence[Array],
    masks: Sequence[Array],
    *,
    channel_axis: int | None = None,
    colour: bool = False,
    ks: Sequence[int] = (3, 4, 5),
    size: int | None = None,
    rng: Rng = None,
) -> Steps[Table]:
    """Mean precision, recall and F-measure (β² = 0.3) of each method, from the central box.

    Parameters
    ----------
    images, masks : sequences of 2-D arrays
        At least two images, and for each a mask that is not zero on its objects.
    channel_axis : int, optional
        The axis of the channels in colour images.
    colour : bool
        False uses brightness alone, as the paper does.
    ks : sequence of int
        The numbers of eigen-distributions to try.
    size : int, optional
        Pixels are skipped until no image is longer than this.
    rng : Generator or int, optional
        Shuffles the images before they are halved. By default the first half trains, as in the paper.

    Returns
    -------
    Table
        One row a method. Those named "default" are Enhanced; the others are the paper's model and its baselines.

    Examples
    --------
    >>> scenes = [leaf_scene(seed, size=24) for seed in range(2)]
    >>> table = compare_methods([s.image for s in scenes], [s.mask for s in scenes], channel_axis=-1, ks=())
    >>> list(table.columns)
    ['method', 'precision', 'recall', 'F-measure', 'iterations']
    """
    if len(images) != len(masks) or len(images) < 2:
        raise InputError(f"Give at least two images, each with a mask; got {len(images)} and {len(masks)}.")
    order = np.arange(len(images)) if rng is None else as_generator(rng).permutation(len(images))
    pairs = [_reduced(images[index], masks[index], channel_axis, size) for index in order]
    train, test = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    names = [f"image {index + 1}" for index in order[: len(train)]]
    prior = yield from part(train_prior.steps(*zip(*train, strict=True), channel_axis=0, names=names), 0, 0.02)
    methods: dict[str, dict[str, Any]] = {
        "Bhattacharyya": {"published": True, "mode": "bhattacharyya"},
        "misclassification": {"published": True, "mode": "misclassification"},
        **{f"paper, k = {k}": {"published": True, "prior": prior, "k": k} for k in ks},
        "default, no prior": {},
        "default, one template": {"mode": "template", "prior": prior},
        **{f"default, k = {k}": {"prior": prior, "k": k} for k in ks},
    }
    rows, marks = [], np.linspace(0.02, 1, len(methods) * len(test) + 1).tolist()
    for method, options in methods.items():
        scores = []
        for image, truth in test:
            steps = active_contour.steps(image, box(truth.shape), channel_axis=0, colour=colour, **options)
            result = yield from part(steps, marks.pop(0), marks[0])
            score = overlap_scores(result.mask, truth, beta_squared=0.3)
            scores.append((score.precision, score.recall, score.f_measure, len(result.history) - 1))
        means = np.mean(scores, 0).tolist()
        rows.append(
            {"method": method, **dict(zip(("precision", "recall", "F-measure", "iterations"), means, strict=True))}
        )
    return Table.from_rows(rows)


@stepwise
def compare_on_folder(
    folder: str | PathLike[str],
    *,
    colour: bool = False,
    ks: Sequence[int] = (3, 4, 5),
    size: int | None = None,
    rng: Rng = None,
) -> Steps[Table]:
    """`compare_methods` on the files of ``folder/images``, each with the file of the same stem in ``folder/masks``."""
    found = {
        name: sorted(path for path in Path(folder, name).glob("[!.]*") if path.is_file())
        for name in ("images", "masks")
    }
    if not found["images"]:
        raise InputError(f"{folder} must hold a folder of images named images, and one of masks named masks.")
    mask_paths = {path.stem: path for path in found["masks"]}
    images, masks = [], []
    for path in found["images"]:
        if path.stem not in mask_paths:
            raise InputError(f"{path.name} has no mask of the same name in {Path(folder, 'masks')}.")
        image = read_image(path)
        images.append(as_channels(image.data, image.channel_axis, (2,)))
        masks.append(read_labels(mask_paths[path.stem]))
        require_shape(masks[-1], images[-1].shape[1:], "mask", f"image {path.name}")
    return (yield from compare_methods.steps(images, masks, channel_axis=0, colour=colour, ks=ks, size=size, rng=rng))


@stepwise
def compare_on_leaves(
    *, count: int = 16, size: int = 128, colour: bool = True, ks: Sequence[int] = (3, 4, 5), rng: Rng = 0
) -> Steps[Table]:
    """`compare_methods` on `count` synthetic leaf scenes. Each half runs from summer to autumn."""
    rng = as_generator(rng)
    seasons = [*np.linspace(0, 1, count // 2), *np.linspace(0.1, 0.9, count - count // 2)]
    scenes = [leaf_scene(rng, size=size, season=season) for season in seasons]
    images, masks = [scene.image for scene in scenes], [scene.mask for scene in scenes]
    return (yield from compare_methods.steps(images, masks, channel_axis=-1, colour=colour, ks=ks))


def _reduced(image: Array, mask: Array, channel_axis: int | None, size: int | None) -> tuple[Array, Array]:
    channels, mask = as_channels(image, channel_axis, (2,)), as_mask(mask, ndims=(2,))
    require_shape(mask, channels.shape[1:], "mask")
    step = -(-max(mask.shape) // size) if size else 1
    grid = Grid(mask.shape, (1, 1), step)
    return grid.sample(channels), grid.sample(mask)
