"""Make the shipped bases or the denoiser's network, and put them in place in this checkout."""

import argparse
from pathlib import Path

import numpy as np
import skimage.data
import torch

from limner import archive
from limner.arrays import Array
from limner.edges import ica, shipped_basis, train_basis
from limner.edges.ica.basis import cosine_filters
from limner.edges.ica.training import measure_basis, sample_patches
from limner.edges.planes import to_unit_range
from limner.networks import save_weights
from limner.steps import drain
from training.edges.collages import Collages
from training.edges.fitting import fit
from training.edges.model import Network, initial_weights

# Freely licensed photographs from `skimage.data`, each with its share of the training patches.
SHARES = {"coffee": 4, "chelsea": 2, "rocket": 2, "brick": 1, "grass": 1, "gravel": 1, "text": 1}
_PATCHES = 100_000


def photographs() -> list[Array]:
    """The training photographs from 0 to 1, channels first, each as often as its share."""
    images = [getattr(skimage.data, name)() for name, share in SHARES.items() for _ in range(share)]
    return [to_unit_range(np.moveaxis(np.atleast_3d(image), -1, 0))[0] for image in images]


def make_bases(rng: np.random.Generator) -> None:
    """Learn the ICA basis, and measure the cosines on the same photographs."""
    folder, images = Path(ica.__file__).parent / "data", photographs()
    train_basis(images, patches=_PATCHES, iterations=200, refine=False, rng=rng, channel_axis=0).save(
        folder / "ica.basis"
    )
    samples = drain(sample_patches(images, _PATCHES, rng, channel_axis=0))
    drain(measure_basis(cosine_filters(), samples)).save(folder / "dct.basis")


def make_network(rng: np.random.Generator, steps: int, rate: float, start: Path | None) -> None:
    """Train the network, from plain shrinkage on cosines or from the weights in the archive `start`."""
    network = Network(archive.unpack(start.read_bytes(), "gates", 1)[2] if start else initial_weights(rng))
    fit(network, shipped_basis(), Collages(photographs(), rng).pair, steps, rate)
    save_weights("denoiser", network.export())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("bases", "network"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=40_000, help="of the network's training")
    parser.add_argument("--rate", type=float, default=1e-2, help="the highest learning rate")
    parser.add_argument("--start", type=Path, help="an archive of weights to go on from")
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.what == "bases":
        make_bases(np.random.default_rng(options.seed))
    else:
        make_network(np.random.default_rng(options.seed), options.steps, options.rate, options.start)
