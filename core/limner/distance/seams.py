"""The log odds that the two pieces at a seam are one object: a blend of a formula's and a network's."""

from itertools import combinations_with_replacement

import numpy as np

from limner.arrays import Array
from limner.distance.perceptron import Perceptron
from limner.distance.pieces import Columns, Pieces


def belonging(cues: Columns, network: Perceptron | None) -> Array:
    """The log odds for each seam of `seam_cues`; with no `network`, the formula's alone."""
    share = 1 / (1 + np.exp(cues["large size"] - cues["small size"]))
    apart = share * cues["small misfit"] + (1 - share) * cues["large misfit"]
    misfit = cues["whole misfit"] - apart
    odds = 1.8 - 3 * cues["neck"] - 10 * misfit - 2.7 * np.clip(cues["whole size"], -1, 1)
    if network is not None:
        odds = 0.4 * odds + 0.6 * network(np.array(list(cues.values())))
    # A rod among small round objects is large, but has only the ripples of its pixels and of noise for necks.
    rod = (cues["whole elongation"] > 0.7) & (apart > 0.13) & (misfit < 0.08)
    odds = np.where(rod & (cues["neck"] < 0.25 + 2 * cues["pepper"]), np.maximum(odds, 1), odds)
    return odds - 1.6 * cues["dark"]


def seam_cues(pieces: Pieces, typical: float) -> Columns:
    """What speaks for and against a cut at each seam, among objects of about `typical` pixels. All are bounded."""
    sizes, ndim = pieces.regions.sums["size"], len(pieces.spacing)
    ends = np.where(sizes[pieces.ends[0]] < sizes[pieces.ends[1]], pieces.ends, pieces.ends[::-1])
    small, large = ({name: values[end] for name, values in pieces.regions.sums.items()} for end in ends)
    whole, seam = {name: small[name] + large[name] for name in small}, pieces.seams.sums
    peaks, saddle = pieces.regions.maxima["depth"][ends] + 1e-6, pieces.seams.maxima["depth"]
    gap = np.sqrt(sum((_mean(small, f"x{i}") - _mean(large, f"x{i}")) ** 2 for i in range(ndim)))
    cues = {
        "dimensions": np.full(len(saddle), ndim),
        "neck": np.sqrt(np.clip(1 - saddle / peaks.min(0), 0, 1)),
        "waist": saddle / peaks.max(0),
        "peak": np.log(np.clip(peaks.min(0), 0.3, 30)),
        "gap": np.clip(np.log((gap + 0.5) / peaks.sum(0)), -1.5, 1),
        "seam depth": np.clip(_mean(seam, "depth") / (saddle + 1e-6), 0, 1),
        "seam length": np.clip(np.log(seam["size"] / small["size"] ** (1 - 1 / ndim)), -2, 3),
        "enclosure": seam["size"] / (seam["size"] + 3 ** (ndim - 1) * small["rim"]),
        "pepper": np.minimum(1 - _mean(whole, "set"), 0.2),
        "crack": np.clip((_mean(whole, "set") - _mean(seam, "set")) * np.sqrt(seam["size"]), -2, 2),
    }
    for name in ("fine notch", "broad notch"):
        cues[name] = (seam[name] + 0.3) / (seam["rim"] + 0.5)
        cues[f"deepest {name}"] = np.maximum(pieces.seams.maxima[name], 0.4)
        cues[f"whole {name}"] = np.sqrt(whole[name] / (whole["rim"] + 1))
    for name, region in (("small", small), ("large", large), ("whole", whole)):
        cues[f"{name} size"] = np.clip(np.log(region["size"] / typical), -3, 1.5)
        cues[f"{name} misfit"], cues[f"{name} elongation"] = _ellipse(region, pieces.spacing)
        width = (region["size"] * pieces.spacing.prod()) ** (1 / ndim)
        cues[f"{name} plumpness"] = np.clip(_mean(region, "depth") / width, 0, 0.4)
        cues[f"{name} frame"] = np.minimum(region["frame"] / region["size"] ** (1 - 1 / ndim), 1.5)
    return cues | _light_cues(_mean(small, "light"), _mean(large, "light"), seam)


def _light_cues(small: Array, large: Array, seam: Columns) -> Columns:
    """The seam's brightness against that of the two pieces. All are 0 where there is no image."""
    lit = np.minimum(small, large) > 0
    small, large, light = np.where(lit, [small, large, _mean(seam, "light")], 1)
    return {
        "lit": lit,
        "dark": np.clip(1 - light / np.minimum(small, large), -0.3, 0.5),
        "darker than one": np.clip(1 - light / np.maximum(small, large), -0.5, 0.7),
        "contrast": np.clip(np.log(small / large), -1, 1),
        "step": lit * np.minimum(_mean(seam, "step") / large, 0.5),
    }


def _ellipse(region: Columns, spacing: Array) -> tuple[Array, Array]:
    """Misfit, √log(volume of the ellipse with a region's moments / its own), and how far that is from a circle."""
    ndim = len(spacing)
    covariance = np.empty((len(region["size"]), ndim, ndim))
    for i, j in combinations_with_replacement(range(ndim), 2):
        moment = _mean(region, f"x{i}x{j}") - _mean(region, f"x{i}") * _mean(region, f"x{j}")
        covariance[:, i, j] = covariance[:, j, i] = moment
    covariance += np.diag(spacing**2 / 12)
    determinant, unit = abs(np.linalg.det(covariance)), 4 * np.pi if ndim == 2 else 4 / 3 * np.pi * 5**1.5
    excess = unit * np.sqrt(determinant) / (region["size"] * spacing.prod())
    stretch = np.trace(covariance, axis1=1, axis2=2) / ndim / determinant ** (1 / ndim)
    misfit, elongation = np.sqrt(np.log(np.maximum([excess, stretch], 1)))
    return np.minimum(misfit, 0.4), np.minimum(elongation, 1.2)


def _mean(sums: Columns, name: str) -> Array:
    return sums[name] / sums["size"]
