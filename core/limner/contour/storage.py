"""The prior's file: each example's facts as JSON and its arrays as ``.npy``, in Limner's archive."""

from collections.abc import Sequence

import numpy as np

from limner import archive
from limner.arrays import InputError
from limner.contour import cues
from limner.contour.example import Example

VERSION = 1
_FACTS = {"name": str, "channels": int, "dtype": str, "area": float, "length": float}
_ARRAYS = {"span": np.float64, "colours": np.uint8, "counts": np.uint32, "moments": np.float32}


def encode(examples: Sequence[Example]) -> bytes:
    """The file that holds `examples`."""
    facts = [{key: getattr(example, key) for key in _FACTS} for example in examples]
    arrays = {f"{number}/{key}": getattr(example, key) for number, example in enumerate(examples) for key in _ARRAYS}
    return archive.pack("prior", VERSION, {"examples": facts}, arrays)


def decode(data: bytes) -> tuple[Example, ...]:
    """The examples in a file, each checked."""
    _, meta, arrays = archive.unpack(data, "prior", VERSION)
    damaged = InputError("This prior file is damaged or incomplete; try another copy of it.")
    try:
        examples = tuple(
            Example(*(facts[key] for key in _FACTS), *(arrays[f"{number}/{key}"] for key in _ARRAYS))
            for number, facts in enumerate(meta["examples"])
        )
    except (KeyError, TypeError) as error:
        raise damaged from error
    if not all(map(_is_sound, examples)):
        raise damaged
    return examples


def _is_sound(example: Example) -> bool:
    arrays = [getattr(example, key) for key in _ARRAYS]
    if not all(isinstance(getattr(example, key), kind) for key, kind in _FACTS.items()):
        return False
    components, colours, side = min(example.channels, 3), example.counts.size // 2, cues.COUNT + 1
    shapes = [(2, components), (components, colours), (2, colours), (min(components, 2), side, side)]
    return bool(
        components > 0
        and [array.shape for array in arrays] == shapes
        and [array.dtype for array in arrays] == list(_ARRAYS.values())
        and all(np.isfinite(array).all() for array in arrays)
        and 0 < example.area <= 1
        and 0 <= example.length < 1e6
        and abs(example.span).max() < 1e303  # Bins and bit depths leave room above it.
        and (example.span[0] <= example.span[1]).all()
        and example.counts[0].any()
        and (example.moments[:, 0, 0] == 1).all()
        and (example.moments[:, -1, 0] > 0).all()
    )
