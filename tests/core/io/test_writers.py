import io
import zipfile

import numpy as np
import pytest
import roifile

from limner import InputError, read_image, read_labels
from limner.io import write_figure, write_labels, write_map, write_outlines, write_picture


@pytest.mark.parametrize("highest", [3, 65535, 65536, 2**24 + 1])
@pytest.mark.parametrize(
    ("format", "shape"), [("tiff", (1, 2)), ("tiff", (3, 4, 3)), ("nifti", (4, 5)), ("nifti", (3, 4, 5))]
)
def test_labels_round_trip(rng, format, shape, highest):
    labels, spacing = rng.integers(1, highest, shape), (2.0, 0.3, 0.125)[-len(shape) :]
    labels.flat[0] = highest
    data = write_labels(labels, format=format, spacing=spacing, unit="µm")
    np.testing.assert_array_equal(read_labels(data), labels)
    assert (read_image(data).spacing, read_image(data).unit) == (spacing, "µm")


def test_png_is_sixteen_bits_and_never_wraps():
    labels = np.array([[0, 255], [256, 65535]])
    np.testing.assert_array_equal(read_image(write_labels(labels.T)).data, labels.T.astype(np.uint16), strict=True)
    for bad, cause in ((labels + 1, "65,535"), (labels[None], "volume"), (labels - 1, "from 0"), (labels / 2, "whole")):
        with pytest.raises(InputError, match=cause):
            write_labels(bad)


def test_maps_and_pictures_round_trip(rng):
    values, picture = rng.random((3, 4, 5), np.float32), rng.integers(0, 256, (4, 5, 3), np.uint8)
    image = read_image(write_map(values, spacing=(2, 1, 1), unit="a\nb=c"))
    np.testing.assert_array_equal(image.data, values, strict=True)
    assert (image.spacing, image.unit) == ((2, 1, 1), "a\nb=c")
    assert read_image(write_map(values)).spacing is None
    np.testing.assert_array_equal(read_image(write_picture(picture[::-1])).data, picture[::-1])
    with pytest.raises(InputError, match="uint8"):
        write_picture(values)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (17, 23), (2, 6, 7)])
def test_outlines_enclose_exactly_their_pixels(rng, shape):
    labels = rng.choice([0, 2, 2, 2, 700], shape)
    labels.flat[0] = 5
    painted = np.zeros_like(labels).reshape(-1, *shape[-2:])
    with zipfile.ZipFile(io.BytesIO(write_outlines(labels))) as archive:
        for roi in (roifile.ImagejRoi.frombytes(archive.read(name)) for name in archive.namelist()):
            inside = np.zeros(shape[-2:], bool)
            for ring in roi.coordinates(multi=True):
                for (x, y), (x2, y2) in zip(ring.astype(int), np.roll(ring, 1, 0).astype(int), strict=True):
                    assert x == x2 or y == y2
                    inside[min(y, y2) : max(y, y2), x:] ^= True
            painted[max(roi.position - 1, 0)] += inside * int(roi.name.split("-")[1])
    np.testing.assert_array_equal(painted.reshape(shape), labels)


def test_one_colour_serves_all_the_outlines_of_a_figure():
    picture, labels = np.zeros((1, 3), np.uint8), [[1, 0, 2]]
    assert write_figure(picture, [(labels, "#ff0000")]) == write_figure(picture, [(labels, ["#ff0000"])])
