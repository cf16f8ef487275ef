"""Levels and regions of slides."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

import instruments
from limner import InputError, read_image
from limner.io import limits, write_picture


@pytest.fixture
def top(rng):
    return rng.integers(0, 256, (64, 96), np.uint8)


def czi_slide(top):
    places = [
        (step, row, col) for step in (1, 2, 4) for row in range(0, 64, 16 * step) for col in range(0, 96, 16 * step)
    ]
    return instruments.czi([(top[y::n, x::n][:16, :16], n, {"X": x - 7, "Y": y + 5}) for n, y, x in places])


@pytest.mark.parametrize("make", [instruments.slide, czi_slide])
def test_a_level_or_a_region_is_chosen_or_else_what_fits(top, make, monkeypatch):
    data = make(top)
    assert read_image(data).levels == ((64, 96), (32, 48), (16, 24)) and not read_image(data).notices
    assert_array_equal(read_image(data, level=2).data, top[::4, ::4])
    image = read_image(data, level=1, region=(11, 20, 51, 200))
    assert_array_equal(image.data, top[10:52:2, 20::2])
    assert image.region == (10, 20, 52, 96) and image.spacing == ((0.5, 0.5) if image.format == "TIFF" else None)

    monkeypatch.setattr(limits, "MAX_PIXELS", top.size - 1)
    image = read_image(data)
    assert_array_equal(image.data, top[::2, ::2])
    assert image.level == 1 and "64 × 96" in image.notices[0]
    assert_array_equal(read_image(data, region=(11, 20, 51, 70)).data, top[11:51, 20:70])
    with pytest.raises(InputError, match="too large"):
        read_image(data, level=0)
    monkeypatch.setattr(limits, "MAX_PIXELS", 100)
    with pytest.raises(InputError, match="too large"):
        read_image(data)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((50, 70), {}),
        ((50, 70), {"rowsperstrip": 8, "compression": "zlib", "predictor": True}),
        ((50, 70, 3), {"tile": (16, 32), "compression": "jpeg"}),
        ((50, 70, 3), {"tile": (32, 32), "compression": "jpeg2000"}),
        ((3, 50, 70), {"tile": (16, 16), "photometric": "rgb", "planarconfig": "separate"}),
        ((2, 5, 50, 70), {"tile": (16, 16), "photometric": "minisblack", "metadata": {"axes": "CZYX"}}),
    ],
)
def test_a_region_is_that_part_of_the_whole(rng, tiff, shape, options):
    data = tiff(rng.integers(0, 256, shape, np.uint8), **options)
    whole = read_image(data)
    for _ in range(4):
        top, left, height, width = rng.integers((0, 0, 1, 1), (50, 70, 40, 40))
        part = (..., slice(top, top + height), slice(left, left + width), *[slice(None)] * bool(whole.channel_axis))
        assert_array_equal(read_image(data, region=(top, left, top + height, left + width)).data, whole.data[part])


def test_only_the_tiles_of_a_region_are_decoded(top, tmp_path):
    (path := tmp_path / "slide.tif").write_bytes(data := bytearray(instruments.slide(top)))
    with tifffile.TiffFile(path) as file:
        for start in file.pages[0].dataoffsets[:7] + file.pages[0].dataoffsets[9:]:
            data[start : start + 8] = bytes(8)
    assert_array_equal(read_image(data, region=(16, 16, 32, 48)).data, top[16:32, 16:48])
    with pytest.raises(InputError, match="damaged"):
        read_image(data, region=(16, 16, 32, 49))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": 3}, "level=3 is not in this file"),
        ({"region": (64, 0, 70, 9)}, "holds nothing"),
        ({"region": (9, 9, 9, 20)}, "holds nothing"),
        ({"region": (0, 0, 9.5, 9)}, "four whole numbers"),
    ],
)
def test_a_choice_that_is_not_there_is_refused(top, options, cause):
    with pytest.raises(InputError, match=cause):
        read_image(instruments.slide(top), **options)
    with pytest.raises(InputError, match="TIFF and CZI"):
        read_image(write_picture(top), region=(0, 0, 4, 4))
