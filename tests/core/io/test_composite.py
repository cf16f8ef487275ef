"""Default channels, windows and composites."""

import numpy as np
import pytest

from limner import InputError
from limner.io import Image, composite, default_channel, max_projection
from limner.io.display.channels import BLUE, channel_colours
from limner.io.display.contrast import default_limits

ROWS, COLS = np.indices((128, 128))
DISTANCE = np.hypot(ROWS % 32 - 16, COLS % 32 - 16)


def stains(rng):
    shapes = DISTANCE < 8, (DISTANCE > 8) & (DISTANCE < 17), np.hypot(ROWS % 9 - 4, COLS % 11 - 4) < 1.5
    return [(rng.normal(10, 2, DISTANCE.shape) + 150 * shape).astype(np.uint8) for shape in shapes]


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "i4", "f4", "f8"])
def test_a_composite_is_the_clipped_sum_of_its_tinted_channels(dtype, rng):
    data = rng.integers(0 if dtype[0] == "u" else -120, 120, (300, 256, 3)).astype(dtype)
    limits, tints = np.sort(rng.uniform(-100, 100, (3, 2))), rng.integers(0, 256, (3, 3))
    expected = (np.clip((data - limits[:, 0]) / np.diff(limits)[:, 0], 0, 1) @ tints).clip(0, 255)
    colours = [f"#{bytes(tint.tolist()).hex()}" for tint in tints]
    found = composite(Image(data, channel_axis=-1), limits=limits.tolist(), colours=colours)
    np.testing.assert_allclose(found, expected, atol=3)  # Each channel is rounded twice.


def test_a_photograph_is_shown_as_it_is(rng):
    data = rng.integers(0, 256, (40, 50, 3)).astype(np.uint8)
    np.testing.assert_array_equal(composite(Image(data, channel_axis=-1, rgb=True)), data)
    with pytest.raises(InputError, match="rrggbb"):
        composite(Image(data[..., 0]), colours=["red"])


@pytest.mark.parametrize("rgb", [False, True])
@pytest.mark.parametrize("shift", range(3))
def test_the_nuclei_are_found_in_any_channel(shift, rgb, rng):
    assert default_channel(Image(np.roll(np.dstack(stains(rng)), shift, -1), channel_axis=-1, rgb=rgb)) == shift


@pytest.mark.parametrize("order", [1, -1])
def test_a_protein_that_has_gone_into_the_nuclei_is_not_taken_for_them(order, rng):
    nuclei = np.hypot((ROWS % 32 - 16) / 10, (COLS % 32 - 16) / 6) < 1  # Less round than their cells.
    nucleoli, some = DISTANCE < 3, nuclei & (ROWS < 64)
    for marker in (0.6 * (DISTANCE < 13) + 0.4 * nuclei, nucleoli, some):
        data = rng.normal(10, 2, (*nuclei.shape, 2)) + 150 * np.dstack([nuclei, marker][::order])
        assert default_channel(Image(data, channel_axis=-1)) == (order < 0)


def test_a_dark_photograph_and_stained_tissue_keep_their_colours(rng):
    nuclei, cytoplasm, _ = stains(rng)
    for data in (nuclei[..., None] * [1, 0.7, 0.4], 255 - np.dstack([nuclei, cytoplasm, nuclei // 2])):
        assert default_channel(Image(data.astype(np.uint8), channel_axis=-1, rgb=True)) is None


def test_stained_tissue_through_an_eyepiece_keeps_its_colours(rng):
    nuclei, cytoplasm, _ = stains(rng)
    slide = (230 - np.dstack([nuclei, nuclei, cytoplasm]) // 2) * (np.hypot(ROWS - 64, COLS - 64) < 48)[..., None]
    assert default_channel(Image(slide, channel_axis=-1, rgb=True)) is None


def test_colours_come_from_the_file_or_else_the_names():
    image = Image(np.zeros((4, 4, 3)), channel_axis=-1, channel_names=("Hoechst 33342", "anti-Ki67", "Alexa 488"))
    assert channel_colours(image, 0) == (BLUE, "#ff00ff", "#00ff00")
    own = ("#ffff00", "#00ffff", "#ff0000")
    assert channel_colours(image.noting(channel_colours=own), 0) == own
    assert channel_colours(image.noting(channel_colours=("#ffffff",) * 3), 0)[0] == BLUE


def test_a_window_is_the_files_own_or_suits_ct(rng):
    ct = Image((np.where(DISTANCE < 12, 50, -1000) + rng.normal(0, 20, DISTANCE.shape)).astype(np.int16))
    assert default_limits(ct) == default_limits(ct.noting(windows=((-1024, 3071),))) == ((-160, 240),)
    assert default_limits(ct.noting(windows=((0, 80),), modality="CT")) == ((0, 80),)
    for other in (ct.noting(modality="MR"), Image(ct.data + 1100), Image(ct.data / 500)):
        assert default_limits(other) == ((other.data.min(), other.data.max()),)


def test_a_projection_keeps_the_channels_and_the_spacing_in_the_plane(rng):
    stack = Image(rng.random((3, 4, 5, 2)), channel_axis=-1, spacing=(2, 0.5, 0.25), channel_names=("a", "b"))
    flat = max_projection(stack)
    np.testing.assert_array_equal(flat.data, stack.data.max(0))
    assert (flat.spacing, flat.channel_names) == ((0.5, 0.25), ("a", "b"))
