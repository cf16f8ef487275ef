"""A small picture of an image, for the list."""

import numpy as np

from limner.arrays import Array
from limner.grid.resample import shrink
from limner.io import contrast_limits
from limner.steps import Steps
from limner_app.state.display.pictures import Look, Photo
from limner_app.state.display.sheets import Sheet
from limner_app.state.engine.graph import Results
from limner_app.state.engine.source import open_source
from limner_app.state.pipeline.opening import read
from limner_app.state.project.document import Document

SIDE = 128  # Twice the size at which it is shown, for dense screens.
_SAMPLES = 3  # Along each side of one of its pixels.


def thumbnail(document: Document, results: Results) -> Steps[Array]:
    """Packed RGBA of the image, or of a volume's middle slice, with at most `SIDE` pixels along a side."""
    yield from read(document, results)
    facts = open_source(document, results.value).facts
    data = facts.data[len(facts.data) // 2] if len(facts.shape) == 3 else facts.data
    stride = max(max(data.shape[:2]) // (SIDE * _SAMPLES), 1)
    data = data[::stride, ::stride].astype(np.float32)
    small = shrink(data, (-(-max(data.shape[:2]) // SIDE),) * 2 + (1,) * (data.ndim - 2))
    separate = small.ndim == 3 and not facts.rgb
    channels = tuple(map(contrast_limits, np.moveaxis(small, -1, 0))) if separate else ()
    look = Look(1, contrast_limits(small), channels, facts.inverted)
    return Sheet((Photo(small, channels=small.ndim == 3),), (1, 1)).render(look)
