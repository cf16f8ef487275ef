"""The check that every function of a label image applies."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real


def as_labels(labels: ArrayLike, name: str = "label image") -> Array:
    """`labels` as 2-D or 3-D whole numbers from 0 to 2**31 - 1. It may share their memory: never write to it."""
    labels = as_real(labels, name)
    if labels.dtype == bool:
        return labels.astype(np.uint8)
    if labels.dtype.kind == "f" and (labels != np.rint(labels)).any():
        raise InputError(f"The {name} holds fractions, but labels are whole numbers. Threshold it first.")
    if int(labels.min()) < 0 or int(labels.max()) >= 2**31:
        raise InputError(
            f"The {name} runs from {labels.min()} to {labels.max()}, but labels run from 0, the background, "
            f"to {2**31 - 1:,}."
        )
    return labels if labels.dtype.kind in "iu" and np.can_cast(labels.dtype, np.int32) else labels.astype(np.int32)
