"""The slides' study of weighting function and edge topology (49 and 50), on synthetic images and volumes.

``python -m limner.walker.experiments`` prints the table.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from limner.metrics.overlap import overlap_scores
from limner.options import Rng, as_generator, whole_number
from limner.scenes.seeded import blob
from limner.steps import Steps, part, stepwise
from limner.table import Table
from limner.walker.options import CONNECTIVITIES, WEIGHTS
from limner.walker.segmentation import random_walker


@stepwise
def weights_and_connectivity(
    *, size: int = 64, volume_size: int = 24, trials: int = 8, noise: float = 0.15, rng: Rng = None
) -> Steps[Table]:
    """Mean Dice, and its standard error, of the plain walker with each weighting function and connectivity.

    Every row sees the same scenes, with no prior, no smoothing and the automatic β.

    Parameters
    ----------
    size, volume_size : int
        The side of each image and of each volume, in pixels.
    trials : int
        The number of images, and of volumes.
    noise : float
        The standard deviation of the noise, where the object's contrast is 1.
    rng : Generator or int, optional
        The source of the scenes, or its seed.

    Returns
    -------
    Table
        The columns are scene, connectivity, weights, dice and dice_error.

    Examples
    --------
    >>> len(weights_and_connectivity(size=12, volume_size=8, trials=1, rng=0))
    15
    """
    size, volume_size = whole_number(size, "size", 8), whole_number(volume_size, "volume_size", 8)
    trials = whole_number(trials, "trials", 1)
    generator, rows = as_generator(rng), []
    runs, done = trials * len(WEIGHTS) * sum(map(len, CONNECTIVITIES.values())), 0
    for name, shape in (("image", (size,) * 2), ("volume", (volume_size,) * 3)):
        scenes = [blob(shape, noise, generator) for _ in range(trials)]
        for connectivity, weights in product(CONNECTIVITIES[len(shape)], WEIGHTS):
            scores = []
            for scene in scenes:
                walk = random_walker.steps(
                    scene.image, scene.seeds, weights=weights, connectivity=connectivity, prior=0, smoothing=0
                )
                result = yield from part(walk, done / runs, (done + 1) / runs)
                scores.append(overlap_scores(result.labels == 1, scene.truth == 1).dice)
                done += 1
            error = np.std(scores, ddof=1) / trials**0.5 if trials > 1 else np.nan
            setting = {"scene": name, "connectivity": connectivity, "weights": weights}
            rows.append({**setting, "dice": np.mean(scores), "dice_error": error})
    return Table.from_rows(rows)


if __name__ == "__main__":
    print(weights_and_connectivity(trials=20, rng=0))
