import struct
import sys
import tracemalloc
import zlib
from functools import partial

import imagecodecs
import numpy as np
import pytest

from limner import InputError, read_image
from limner.io import contrast_limits, identify, limits


@pytest.fixture
def photo(rng):
    return rng.integers(0, 256, (24, 37, 3), np.uint8)


def exif(orientation):
    return b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 274, 3, 1, orientation, 0, 0)


@pytest.mark.parametrize("shape", [(2, 3), (2, 3, 3)])
def test_sixteen_bits_stay_distinct(shape):
    values = np.resize(np.array([0, 255, 256, 1000, 1001, 65535], np.uint16), shape)
    image = read_image(imagecodecs.png_encode(values))
    np.testing.assert_array_equal(image.data, values, strict=True)
    assert (image.channel_axis, image.rgb, image.shape) == (
        (-1, True, (2, 3)) if len(shape) == 3 else (None, False, shape)
    )


@pytest.mark.parametrize(("format", "options"), [("JPEG", {}), ("PNG", {}), ("WEBP", {"lossless": True}), ("TIFF", {})])
def test_orientation_is_applied_once(pillow, format, options):
    picture = np.zeros((20, 40), np.uint8)
    picture[:8, :8] = 255
    corners = [(0, 0), (0, -1), (-1, -1), (-1, 0), (0, 0), (0, -1), (-1, -1), (-1, 0)]
    for orientation, corner in enumerate(corners, 1):
        image = read_image(pillow(picture, format, exif=exif(orientation), **options))
        assert image.shape == ((40, 20) if orientation > 4 else (20, 40))
        assert [at for at in corners[:4] if image.data[at].mean() > 128] == [corner]


@pytest.mark.parametrize(
    ("format", "mode"), [("BMP", "RGB"), ("BMP", "RGBA"), ("BMP", "L"), ("BMP", "1"), ("PNG", "1"), ("WEBP", "RGB")]
)
def test_lossless_formats_are_exact(pillow, photo, format, mode):
    picture = photo if "RGB" in mode else photo[..., 0] if mode == "L" else (photo[..., 0] > 99) * np.uint8(255)
    np.testing.assert_array_equal(read_image(pillow(picture, format, mode, lossless=True)).data, picture, strict=True)


@pytest.mark.parametrize("format", ["PNG", "BMP", "TIFF"])
def test_palettes_are_applied(pillow, photo, format):
    indices, palette = photo[..., 0] % 16, photo[0, :16]
    np.testing.assert_array_equal(read_image(pillow(indices, format, palette=palette)).data, palette[indices])


@pytest.mark.parametrize("format", ["PNG", "BMP", "TIFF"])
def test_a_palette_for_display_leaves_the_values_alone(pillow, photo, format):
    grey = np.arange(256)[:, None].repeat(3, 1)
    marked = np.where(grey % 9 == 0, (255, 0, 0), grey)
    for palette, inverted in ((marked, False), (grey * (0, 1, 0), False), (255 - grey, True), (marked[::-1], True)):
        image = read_image(pillow(photo[..., 0], format, palette=palette))
        np.testing.assert_array_equal(image.data, photo[..., 0])
        assert image.inverted == inverted


@pytest.mark.parametrize("kind", ["alpha", "palette", "CMYK", "NaN"])
def test_reading_takes_at_most_three_times_the_decoded_size(pillow, npy, kind):
    pixels = np.full((2000, 2000, 4), 9, np.uint8)
    data = {
        "alpha": lambda: imagecodecs.png_encode(pixels, level=1),
        "palette": lambda: pillow(pixels[..., 0], "PNG", palette=range(30), transparency=9),
        "CMYK": lambda: pillow(pixels[..., :3], "JPEG", "CMYK"),
        "NaN": lambda: npy(np.where(np.eye(2000, dtype=bool), np.float32(np.nan), 1)),
    }[kind]()
    tracemalloc.start()
    read_image(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * pixels.nbytes


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_keeps_black_and_colours(pillow, format):
    picture = np.array([[[0, 0, 0], [255, 255, 255], [255, 0, 0]]], np.uint8).repeat(16, 0).repeat(16, 1)
    np.testing.assert_allclose(read_image(pillow(picture, format, "CMYK")).data, picture, atol=3)


def test_transparency_is_laid_over_white(photo):
    hidden = np.dstack([photo, np.zeros_like(photo[..., 0])])
    assert (read_image(imagecodecs.png_encode(hidden)).data == 255).all()
    grey = np.array([[[0, 255], [0, 51], [77, 0]]], np.uint8)
    assert read_image(imagecodecs.png_encode(grey)).data.tolist() == [[0, 204, 255]]


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "BMP", "TIFF"])
def test_truncated_files_are_refused(pillow, photo, format):
    data = pillow(photo, format)
    for kept in (30, len(data) // 2, len(data) - 20):
        with pytest.raises(InputError, match="truncated"):
            read_image(data[:kept])


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "BMP", "TIFF"])
def test_the_limit_applies_to_every_format(pillow, photo, format, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 24 * 37 - 1)
    with pytest.raises(InputError, match="too large: 24 × 37"):
        read_image(pillow(photo, format))


def test_a_vast_image_is_refused_from_its_header(photo):
    data = bytearray(imagecodecs.png_encode(photo))
    data[16:24] = struct.pack(">II", 70_000, 70_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="4,900 million pixels"):
        read_image(data)


@pytest.mark.parametrize(
    ("head", "name"),
    [
        (b"GIF89a", "GIF"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1", "HEIC"),
        (b"\0\0\0\x1cftypavif\0\0\0\0mif1", "AVIF"),
        (b"\0\0\0\x18ftypmp42", "video"),
        (b"%PDF-1.7", "PDF"),
        (b'<?xml version="1.0"?>\n<svg>', "SVG"),
        (b"PK\x03\x04", "zip"),
        (b"\0\0\0\x0cjP  " + b"LABORATORY IMAGING ND BOX MAP 00" + bytes(8), "ND2"),
        (b"x,y\n1,2", "not an image"),
        (b"", "empty"),
    ],
)
def test_other_formats_are_named(head, name):
    with pytest.raises(InputError, match=name):
        read_image(head)


@pytest.mark.parametrize("shape", [(24, 37), (24, 32, 3), (3, 600, 3), (16, 16)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_jpeg_2000_and_jpeg_xl(rng, reference, shape, dtype, monkeypatch):
    pixels = rng.integers(0, np.iinfo(dtype).max, shape, dtype)
    encoders = [
        *(partial(imagecodecs.jpeg2k_encode, pixels, 0, codecformat=kind, planar=False) for kind in ("jp2", "j2k")),
        *(partial(imagecodecs.jpegxl_encode, pixels, lossless=True, effort=1, usecontainer=box) for box in (0, 1)),
    ]
    for encode in encoders:
        data = reference(lambda encode=encode: np.frombuffer(encode(), np.uint8)).tobytes()
        monkeypatch.setattr(limits, "MAX_PIXELS", shape[0] * shape[1])
        image = read_image(data)
        np.testing.assert_array_equal(image.data, pixels, strict=True)
        assert image.rgb == (len(shape) == 3) and not image.notices
        monkeypatch.setattr(limits, "MAX_PIXELS", shape[0] * shape[1] - 1)
        with pytest.raises(InputError, match="too large"):
            read_image(data)


def test_a_jpeg_xl_animation_gives_its_first_frame(photo, reference):
    data = reference(lambda: np.frombuffer(imagecodecs.jpegxl_encode(np.stack([photo, ~photo]), lossless=True), "u1"))
    image = read_image(data.tobytes())
    assert np.array_equal(image.data, photo) and "animation" in image.notices[0]


def test_content_decides_the_format(tmp_path, photo, monkeypatch):
    (path := tmp_path / "scan.tif").write_bytes(imagecodecs.png_encode(photo))
    assert read_image(path).format == read_image(str(path)).format == "PNG"
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    assert identify(path.read_bytes()).packages == ("imagecodecs",)
    with pytest.raises(InputError, match="cannot be opened"):
        read_image(tmp_path / "absent.png")


def test_a_folder_stacks_in_natural_order(tmp_path):
    for number in (10, 9, 100):
        (tmp_path / f"z{number}.png").write_bytes(imagecodecs.png_encode(np.full((4, 5), number, np.uint8)))
    (tmp_path / "notes.txt").write_text("stained on Monday")
    assert read_image(tmp_path).data[:, 0, 0].tolist() == [9, 10, 100]
    (tmp_path / "z50.png").write_bytes(imagecodecs.png_encode(np.zeros((4, 6), np.uint8)))
    with pytest.raises(InputError, match=r"^z50\.png: .*not one stack"):
        read_image(tmp_path)


@pytest.mark.parametrize(("shape", "axis"), [((1, 1), None), ((5, 6, 3), -1), ((3, 5, 6), None), ((2, 5, 6, 7), -1)])
def test_npy(npy, rng, shape, axis):
    array = np.asfortranarray(rng.random(shape).astype(">f4"))
    image = read_image(npy(array))
    np.testing.assert_array_equal(image.data, array.astype(np.float32), strict=True)
    assert image.channel_axis == axis and image.data.flags.writeable


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[{}]]), "pickled"),
        (np.ones((2, 2), complex), "real"),
        (np.ones(3), "axes"),
        (np.ones((0, 3)), "empty"),
    ],
)
def test_npy_refusals(npy, array, cause):
    with pytest.raises(InputError, match=cause):
        read_image(npy(array))


def test_contrast_ignores_a_hot_pixel(rng):
    for size in (8, 600):
        image = rng.integers(100, 4096, (size, size), np.uint16)
        image[3, 3] = 65535
        low, high = contrast_limits(image)
        assert low == image.min() and 3500 < high < 4096


@pytest.mark.parametrize(
    "data", [[[0]], [[7, 7]], [[-3.0]], [[np.nan, np.inf]], [[True, False]], np.eye(2000, dtype="u1")]
)
def test_contrast_is_never_empty(data):
    low, high = contrast_limits(data)
    assert -np.inf < low < high < np.inf
