import imagecodecs
import numpy as np
import pytest

from limner import InputError, read_image, read_labels
from limner.io import read_label_image

png = imagecodecs.png_encode
COLOURS = np.array([[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255]], np.uint8)


def discs(scale=1):
    rows, cols = (np.indices((64 * scale, 96 * scale)) + 0.5) / scale
    inside = [np.hypot(rows - row, cols - col) < 13 for row, col in ((20, 18), (40, 47), (24, 76))]
    return np.select(inside, [1, 2, 3]).astype(np.uint8)


def anti_aliased(palette):
    return np.asarray(palette)[discs(8)].reshape(64, 8, 96, 8, -1).mean(axis=(1, 3)).round().astype(np.uint8).squeeze()


def test_a_mask_is_the_same_however_it_was_saved(pillow, tiff, npy):
    mask = (discs() > 0).view(np.uint8)
    files = [
        *(
            png(mask),
            png(mask * 255),
            png(mask * np.uint16(65535)),
            png(COLOURS[mask]),
            png(np.dstack([mask * 255] * 3)),
        ),
        *(tiff(mask * 1.0), tiff(1 - mask > 0, photometric="miniswhite"), npy(mask > 0), npy(mask * 0.8 + 0.1)),
        png(np.dstack([np.zeros_like(mask), mask * 255])),
        png(np.dstack([np.full_like(mask, 255), mask * 255])),
        pillow(mask, "PNG", palette=COLOURS),
        pillow(1 - mask, "PNG", palette=[255, 255, 255, 0, 0, 0]),
        pillow(1 - mask, "PNG", palette=COLOURS[1:3], transparency=1),
        pillow(mask * 255, "BMP", "1"),
    ]
    for number, data in enumerate(files):
        np.testing.assert_array_equal(read_labels(data), mask.astype(np.int32), f"file {number}", strict=True)


def test_numbers_and_colours_are_kept_apart(pillow):
    labels, on_white = discs(), np.vstack([[255, 255, 255], COLOURS[1:]]).astype(np.uint8)
    clear = np.column_stack([[[9, 9, 9], [255, 0, 0], [0, 255, 0], [0, 0, 0]], [0, 128, 128, 128]]).astype(np.uint8)
    for data in (
        png(COLOURS[labels]),
        png(on_white[labels]),
        png(clear[labels]),
        pillow(labels, "PNG", palette=on_white),
    ):
        np.testing.assert_array_equal(read_labels(data), labels)
    for values in (np.array([0, 255, 256, 65535], np.uint16), np.array([0, 3, 128, 255], np.uint8)):
        np.testing.assert_array_equal(read_labels(png(values[labels])), values[labels])


def test_many_small_objects_are_not_mistaken_for_soft_edges(rng):
    points = np.zeros((64, 64), np.uint8)
    points[::4, ::4] = np.arange(256).reshape(16, 16)
    packed = np.pad(rng.permutation(225).reshape(15, 15).repeat(2, 0).repeat(2, 1), 30).astype(np.uint8)
    for labels in (
        points,
        packed,
        np.arange(256, dtype=np.uint8).reshape(16, 16),
        rng.integers(0, 9, (9, 9), np.uint8),
    ):
        np.testing.assert_array_equal(read_labels(png(labels)), labels)


@pytest.mark.parametrize(
    ("palette", "expected"),
    [([0, 255, 255, 255], [0, 1, 1, 1]), ([0, 80, 160, 255], [0, 80, 160, 255]), (COLOURS, range(4))],
)
def test_soft_edges_and_jpeg_noise_make_no_labels(pillow, palette, expected):
    crisp, soft = np.array(palette, np.uint8)[discs()], anti_aliased(palette)
    noisy = pillow(crisp, "JPEG", quality=75)
    files = [
        png(soft),
        noisy,
        png(read_image(noisy).data),
        pillow(soft, "JPEG", quality=90),
        pillow(soft, "PNG", "P" if soft.ndim == 2 else None),
    ]
    for number, data in enumerate(files):
        image = read_label_image(data)
        assert len(np.unique(image.data)) == len(set(expected)), number
        slack = 2 if max(expected) > 3 else 0
        assert (abs(image.data - np.array(expected)[discs()]) > slack).mean() < 0.01, number
        assert "soft edges" in image.notices[0]


def test_thin_strokes_survive_jpeg(pillow):
    seeds = np.zeros((64, 96), np.uint8)
    seeds[10:13, 8:80], seeds[30:58, 41:44] = 1, 2
    picture = np.array([[255, 255, 255], [230, 30, 30], [30, 60, 220]], np.uint8)[seeds]
    labels = read_labels(pillow(picture, "JPEG", quality=85))
    assert labels.max() == 2 and all((labels[seeds == n] == n).mean() > 0.95 for n in range(3))


def test_black_on_a_transparent_layer_may_fill_the_frame():
    outside = discs() == 0
    np.testing.assert_array_equal(read_labels(png(np.dstack([0 * discs(), outside * np.uint8(255)]))), outside)


def test_what_is_no_mask_is_refused(pillow, npy, rng):
    photograph = (np.add.outer(np.arange(80), np.arange(90)) * 1.3 + rng.normal(20, 4, (80, 90))).astype(np.uint8)
    for data, cause in [
        (png(photograph), "photograph"),
        (png(np.dstack([photograph, photograph[::-1], photograph])), "photograph"),
        (pillow(discs(), "JPEG"), "run together"),
        (npy(discs() * 1.5), "fractions"),
        (npy(discs() - 1.0), "labels run from 0"),
        (npy(rng.integers(0, 2, (5, 5, 2))), "2 channels"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_labels(data)


def test_a_size_mismatch_is_explained():
    with pytest.raises(InputError, match=r"64 × 96 but this mask is 96 × 64.*swapped"):
        read_labels(png(discs().T.copy()), like=read_image(png(discs())))
