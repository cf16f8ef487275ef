"""Files of microscopes and scanners that are too large, cut short or corrupt."""

import gzip
from contextlib import suppress

import imagecodecs
import nibabel
import numpy as np
import pytest

import instruments
from limner import InputError, read_image
from limner.io import limits, write_labels

FILM = np.random.default_rng(0).integers(0, 4096, (1, 2, 12, 14, 2), np.uint16)
VOLUME = FILM[0, ..., 0].copy()
FILES = {
    "CZI": (instruments.FIXTURES / "mosaic.czi").read_bytes,
    "LIF": lambda: instruments.lif((VOLUME, "ZYX")),
    "ND2": lambda: instruments.nd2(FILM),
    "MRC": lambda: instruments.mrc(VOLUME),
    "NRRD": lambda: b"NRRD0004\n" + NRRD_FIELDS + VOLUME.tobytes(),
    "NRRD of Slicer": lambda: write_labels(VOLUME % 3, format="nrrd"),
    "MGH": lambda: gzip.compress(nibabel.MGHImage(VOLUME.astype(np.int16), np.eye(4)).to_bytes(), mtime=0),
    "JPEG 2000": lambda: bytes(imagecodecs.jpeg2k_encode(VOLUME[0], level=0)),
    "JPEG XL": lambda: bytes(imagecodecs.jpegxl_encode(VOLUME[0], lossless=True)),
}
NRRD_FIELDS = b"type: uint16\ndimension: 3\nsizes: 14 12 2\nendian: little\nencoding: raw\n\n"


@pytest.mark.parametrize("name", FILES)
def test_the_limit_applies(name, monkeypatch):
    data = FILES[name]()
    monkeypatch.setattr(limits, "MAX_PIXELS", np.prod(read_image(data).shape) - 1)
    with pytest.raises(InputError, match="too large"):
        read_image(data)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_is_refused_or_whole(name, rng):
    whole = read_image(data := FILES[name]())
    refused = 0
    for length in (*rng.integers(1, len(data), 12), len(data) - 1):
        try:
            image = read_image(data[:length])
        except InputError as error:
            refused += "truncated" in str(error)
        else:
            assert np.array_equal(image.data, whole.data) and image.spacing == whole.spacing
    assert refused > 6


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FILES)
def test_a_corrupt_file_raises_nothing_but_an_input_error(name, mutations):
    for data in mutations(FILES[name](), 25):
        with suppress(InputError):
            assert read_image(data).data.size
