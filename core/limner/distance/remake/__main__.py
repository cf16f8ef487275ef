"""Remake the networks: ``python -m limner.distance.remake --images FILES... --labels FILES... --out DIR``."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from limner.arrays import as_channels, without_alpha
from limner.distance.remake.outlines import fit_outline
from limner.distance.remake.seams import fit_seams, labelled_cases, synthetic_cases
from limner.grid.colour import to_grey
from limner.io import read_image


def main(arguments: Sequence[str] | None = None) -> None:
    """Write the two outline networks, which see only synthetic scenes, and the network for seams.

    The last is fitted to masks that the installed outline networks clean, so write to the package's own data folder.
    """
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", nargs="*", type=Path, default=[], help="2-D images of objects that touch")
    parser.add_argument("--labels", nargs="*", type=Path, default=[], help="their objects, numbered; in the same order")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scenes", type=int, default=700, help="synthetic ones, for each network")
    parser.add_argument("--steps", type=int, default=40_000)
    options = parser.parse_args(arguments)
    if len(options.images) != len(options.labels):
        parser.error("give one file of labels for each image")

    options.out.mkdir(parents=True, exist_ok=True)
    for ndim, scenes in ((2, options.scenes), (3, options.scenes // 3 + 1)):
        network = fit_outline(np.random.default_rng(options.seed), ndim, scenes, options.steps)
        (options.out / f"outline-{ndim}d.perceptron").write_bytes(network.to_bytes())
    rng = np.random.default_rng(options.seed)
    cases = [case for _ in range(options.scenes) for case in synthetic_cases(rng)]
    for image, labels in zip(map(read_image, options.images), map(read_image, options.labels), strict=True):
        cases += labelled_cases(rng, to_grey(without_alpha(as_channels(image.data, image.channel_axis))), labels.data)
    (options.out / "seams.perceptron").write_bytes(fit_seams(rng, cases, options.steps // 5).to_bytes())


if __name__ == "__main__":
    main()
