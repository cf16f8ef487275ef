"""A small picture of an image, for the list."""

import numpy as np

from limner.arrays import Array
from limner.grid.resample import shrink
from limner.steps import Steps
from limner_app.state.display.looks import look_of
from limner_app.state.display.pictures import Photo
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
    source = open_source(document, results.value)
    facts = source.facts
    data = facts.data[len(facts.data) // 2] if len(facts.shape) == 3 else facts.data
    stride = max(max(data.shape[:2]) // (SIDE * _SAMPLES), 1)
    data = data[::stride, ::stride].astype(np.float32)
    small = shrink(data, (-(-max(data.shape[:2]) // SIDE),) * 2 + (1,) * (data.ndim - 2))
    return Sheet((Photo(small),), (1, 1)).render(look_of(source, document.display))
