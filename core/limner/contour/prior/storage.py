"""The prior's file: each example's facts as JSON and its arrays as ``.npy``, in Limner's archive."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from limner import archive
from limner.arrays import InputError
from limner.contour.prior.examples import SAMPLES, Example
from limner.options import number

VERSION = 2
_FACTS = {"name": str, "channels": int, "ndim": int, "dtype": str, "area": float, "length": float, "features": list}
_ARRAYS = {"span": np.float64, "colours": np.uint8, "counts": np.uint32, "samples": np.float16}
# Version 1 held the mean products of a constant, 32 maps and the mask. These are the places of the maps that remain.
_VERSION_1_MAPS = {
    "standard 0": 1,
    "standard 1": 2,
    "standard 2": 3,
    "central": 8,
    "central rows": 9,
    "unlike the sides": 14,
    "enclosed": 15,
    "salient": 17,
    "salient nearby": 18,
    "salient around": 19,
    "salient colour": 20,
    "cornered": 10,
    "deep": 16,
    "rough colour": 23,
    "enclosed and unlike the sides": 26,
}


def encode(examples: Sequence[Example]) -> bytes:
    """The file that holds `examples`."""
    facts = [{key: getattr(example, key) for key in _FACTS} for example in examples]
    arrays = {f"{place}/{key}": getattr(example, key) for place, example in enumerate(examples) for key in _ARRAYS}
    return archive.pack("prior", VERSION, {"examples": facts}, arrays)


def decode(data: bytes) -> tuple[Example, ...]:
    """The examples in a file, each checked."""
    version, meta, arrays = archive.unpack(data, "prior", VERSION)
    damaged, examples = InputError("This prior file is damaged or incomplete; try another copy of it."), []
    try:
        for place, facts in enumerate(meta["examples"]):
            fields = facts | {key: arrays.get(f"{place}/{key}") for key in (*_ARRAYS, "moments")}
            with np.errstate(all="raise", under="ignore"):
                fields |= _from_version_1(fields) if version == 1 else {}
            examples.append(Example(*(fields[key] for key in (*_FACTS, *_ARRAYS))))
        if not all(map(_is_sound, examples)) or len({example.name for example in examples}) < len(examples):
            raise damaged
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged from error
    return tuple(examples)


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Samples that stand in for the real ones: colours from the palette, and normal maps with the stored moments."""
    colours, rng = fields["colours"], np.random.default_rng(0)
    picks = [np.searchsorted(counts.cumsum(), rng.random(SAMPLES) * counts.sum()) for counts in fields["counts"]]
    names, samples = list[str](), [colours[:, picks] / 255]
    for count, moments in zip(sorted({1, len(colours)}), fields["moments"].astype(float), strict=True):
        maps = {f"{count} {name}": place for name, place in _VERSION_1_MAPS.items() if not count < place <= 3}
        places, area = list(maps.values()), number(moments[-1, 0], "area", 1e-30, 1)
        inside = moments[-1, places] / area
        means = np.c_[inside, (moments[0, places] - area * inside) / max(1 - area, 1e-6)]
        variances, axes = np.linalg.eigh(moments[np.ix_(places, places)] - means * (area, 1 - area) @ means.T)
        half = np.linalg.qr(rng.normal(size=(SAMPLES // 2, len(maps))))[0].T * (SAMPLES / 2) ** 0.5
        scatter = axes * np.sqrt(np.maximum(variances, 0)) @ np.hstack([half, -half])
        names += maps
        samples.append(means[..., None] + scatter[:, None])
    return {"ndim": 2, "features": names, "samples": np.vstack(samples).astype(np.float16)}


def _is_sound(example: Example) -> bool:
    arrays = [getattr(example, key) for key in _ARRAYS]
    if not all(isinstance(getattr(example, key), kind) for key, kind in _FACTS.items()):
        return False
    components, colours = min(example.channels, 3), example.counts.size // 2
    shapes = [(2, components), (components, colours), (2, colours), (components + len(example.features), 2, SAMPLES)]
    return bool(
        components > 0
        and example.ndim in (2, 3)
        and all(isinstance(name, str) for name in example.features)
        and [array.shape for array in arrays] == shapes
        and [array.dtype for array in arrays] == list(_ARRAYS.values())
        and all(np.isfinite(array).all() for array in arrays)
        and 0 < example.area <= 1
        and 0 <= example.length < 1e6
        and abs(example.span).max() < 1e303  # Bins and bit depths leave room above it.
        and (example.span[0] <= example.span[1]).all()
        and example.counts[0].any()
    )
