"""Files that are too large, cut short or corrupt."""

import gzip
import io
from contextlib import suppress

import nibabel
import numpy as np
import pytest

from instruments import SAMPLES, mrc
from limner import InputError, read_image
from limner.io import limits, reader, sources, write_labels, write_picture
from limner.io.formats.scans import nrrd
from scans import dicom


@pytest.mark.parametrize("name", SAMPLES)
def test_the_limit_applies(name, monkeypatch):
    data = SAMPLES[name]()
    monkeypatch.setattr(limits, "MAX_PIXELS", np.prod(read_image(data).shape) - 1)
    with pytest.raises(InputError, match="too large"):
        read_image(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_that_is_cut_short_is_refused_or_whole(name, rng):
    whole = read_image(data := SAMPLES[name]())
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
@pytest.mark.parametrize("name", SAMPLES)
def test_a_corrupt_file_raises_nothing_but_an_input_error(name, mutations):
    for data in mutations(SAMPLES[name](), 25):
        with suppress(InputError):
            assert read_image(data).data.size


@pytest.mark.parametrize(
    ("start", "filler", "reason"),
    [
        (b"\x89PNG\r\n\x1a\n", 0, "no header"),
        (write_picture(np.ones((4, 4), np.uint8))[:33], 0, "no name"),
        (b"RIFF\0\0\x20\0WEBP", 0, "no name"),
        (b"\0\0\0\x0cJXL \r\n\x87\n", 0, "no name"),
        (b"\xff\xd8\xff", 255, "never begin"),
        (b"NRRD0004\n", 0, "no end"),
    ],
    ids=["PNG", "PNG with a header", "WebP", "JPEG XL", "JPEG", "NRRD"],
)
def test_a_file_that_only_begins_well_is_refused_there_and_not_at_its_end(start, filler, reason, monkeypatch):
    monkeypatch.setattr(nrrd, "_LONGEST_HEADER", 2**20)
    with pytest.raises(InputError, match=f"damaged.*{reason}"):
        read_image(start + bytes([filler]) * 2**21)


def test_zeros_after_a_dicom_image_are_not_parsed(monkeypatch):
    import pydicom

    streams, read = [], pydicom.dcmread
    monkeypatch.setattr(pydicom, "dcmread", lambda stream, **options: streams.append(stream) or read(stream, **options))
    data = dicom(np.ones((4, 4), np.int16))
    assert read_image(data + bytes(2**21)).data.sum() == 16
    assert streams[0].tell() < len(data) + 1000


def test_a_gzipped_volume_that_unpacks_too_long_fails_its_checksum():
    whole = write_labels(np.ones((3, 4, 5)), format="nifti")
    longer = gzip.compress(gzip.decompress(whole) + bytes(20_000))
    with pytest.raises(InputError, match="damaged"):
        read_image(longer[:-8] + whole[-8:])


@pytest.mark.parametrize("source", [None, np.ones((2, 2)), io.BytesIO(b"\x89PNG")])
def test_what_is_no_file_is_not_called_damaged(source):
    with pytest.raises(InputError, match="by its path or as its bytes"):
        read_image(source)


@pytest.mark.parametrize("name", ["PNG", "NIfTI", "MRC", "MGH"])
def test_a_large_file_is_refused_by_its_header_without_being_read(name, rng, monkeypatch):
    voxels = rng.integers(0, 9999, (8, 40, 50), np.int16)
    data = {
        "PNG": lambda: write_labels(voxels.reshape(-1, 50)),
        "NIfTI": lambda: write_labels(voxels, format="nifti"),
        "MRC": lambda: mrc(voxels),
        "MGH": lambda: nibabel.MGHImage(voxels, np.eye(4)).to_bytes(),
    }[name]()
    monkeypatch.setattr(reader, "_LARGE_FILE", 0)
    assert read_image(data).data.sum() == voxels.sum()
    monkeypatch.setattr(limits, "MAX_PIXELS", voxels.size - 1)
    monkeypatch.delattr(sources.File, "read")
    with pytest.raises(InputError, match="too large"):
        read_image(data)
