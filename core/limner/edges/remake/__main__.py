"""Remake this package's data files from photographs: ``python -m limner.edges.remake FILES... --out DIR``."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from limner.arrays import as_channels
from limner.edges.cosines import cosines
from limner.edges.gates import pack_gates
from limner.edges.planes import to_unit_range
from limner.edges.remake.collages import Collages
from limner.edges.remake.fitting import fit_gates
from limner.edges.sampling import measure_basis, sample_patches
from limner.edges.training import train_basis
from limner.io import read_image
from limner.steps import drain


def main(arguments: Sequence[str] | None = None) -> None:
    """Write ``ica.basis``, ``dct.basis`` and ``adaptive.gates``."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="clean photographs; name one twice for a double share")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patches", type=int, default=100_000, help="for the two bases")
    parser.add_argument("--steps", type=int, default=60_000, help="for the gates")
    options = parser.parse_args(arguments)

    rng = np.random.default_rng(options.seed)
    photographs = [to_unit_range(as_channels(f.data, f.channel_axis, (2,)))[0] for f in map(read_image, options.files)]
    options.out.mkdir(parents=True, exist_ok=True)
    basis = train_basis(photographs, patches=options.patches, iterations=200, rng=rng, channel_axis=0)
    basis.save(options.out / "ica.basis")
    samples = drain(sample_patches(photographs, options.patches, rng, channel_axis=0))
    drain(measure_basis(cosines(), samples)).save(options.out / "dct.basis")
    gates = fit_gates(basis, Collages(photographs, rng), options.steps, rng)
    (options.out / "adaptive.gates").write_bytes(pack_gates(gates))


if __name__ == "__main__":
    main()
