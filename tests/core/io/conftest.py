import io

import numpy as np
import pytest


@pytest.fixture
def mutations(rng):
    """``mutations(data, count)`` yields copies of `data` with bytes changed, removed, repeated or cut off."""

    def generate(data, count, alphabet=bytes(range(256))):
        for _ in range(count):
            changed = bytearray(data)
            for _ in range(rng.integers(1, 4)):
                at, span = int(rng.integers(len(changed) + 1)), int(rng.integers(1, 9))
                noise = bytes(alphabet[i] for i in rng.integers(len(alphabet), size=span))
                edits = [
                    (1, noise[:1]),
                    (span, noise),
                    (span, b""),
                    (0, noise),
                    (0, changed[at : at + span]),
                    (len(data), b""),
                ]
                removed, added = edits[rng.integers(len(edits))]
                changed[at : at + removed] = added
            yield bytes(changed)

    return generate


@pytest.fixture
def tiff():
    """``tiff(array, **options)`` is the bytes of a TIFF file."""
    import tifffile

    def encode(array, **options):
        tifffile.imwrite(stream := io.BytesIO(), array, **options)
        return stream.getvalue()

    return encode


@pytest.fixture
def npy():
    def encode(array):
        np.save(stream := io.BytesIO(), array)
        return stream.getvalue()

    return encode


@pytest.fixture
def pillow(reference):
    """``pillow(array, format, mode=None, palette=None, **options)`` is the bytes of the file that Pillow saves."""

    def encode(array, format, mode=None, palette=None, **options):
        def save():
            from PIL import Image

            picture = Image.fromarray(array)
            if palette is not None:
                picture.putpalette(np.ravel(palette).tolist())
            (picture.convert(mode) if mode else picture).save(stream := io.BytesIO(), format, **options)
            return np.frombuffer(stream.getvalue(), np.uint8)

        return reference(save).tobytes()

    return encode
