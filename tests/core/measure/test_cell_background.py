import numpy as np
import pytest

from limner import InputError, grow_objects
from limner.grid.edt import distance_to, nearest_index
from limner.grid.filters import gaussian
from limner.measure import measure_cells, stained_area

SHAPE = (120, 160)
LIGHT = np.exp(-np.square(np.indices(SHAPE) / np.c_[list(SHAPE)][..., None] - 0.5).sum(0) * 2)


def field(rng, reach=13, cytoplasm=0.5):
    """Nuclei, cells, and a marker that is `cytoplasm` times as bright around the nuclei as in them."""
    centres = np.zeros(SHAPE, int)
    centres[15::30, 16::32] = np.arange(1, 21).reshape(4, 5)
    distance, cells = distance_to(centres > 0), centres.ravel()[nearest_index(centres > 0)]
    texture = 1 + 0.5 * gaussian(rng.normal(size=SHAPE), 2)
    marker = rng.uniform(120, 200, 21)[cells] * np.select([distance < 6, distance < reach], [1, cytoplasm]) * texture
    return cells * (distance < 6), cells * (distance < reach), marker


def measured(nuclei, image):
    return measure_cells(nuclei, grow_objects(nuclei, image, mask=stained_area(nuclei, image, level=0.5)), image)


def test_an_offset_changes_only_the_background_and_the_raw_values(rng):
    nuclei, _, marker = field(rng)
    image = marker + rng.normal(0, 2, SHAPE)
    plain, raised = measured(nuclei, image), measured(nuclei, image + 1000)
    assert np.median(plain["nucleus_to_cytoplasm"]) == pytest.approx(2, abs=0.1)
    for name in ("nucleus_to_cytoplasm", "cell_net_mean", "cell_area"):
        np.testing.assert_allclose(raised[name], plain[name], 1e-6)
    for name in ("background", "cell_mean"):
        np.testing.assert_allclose(raised[name] - plain[name], 1000, 1e-6)


def test_uneven_light_padding_and_missed_cells_do_not_bias_the_ratio(rng):
    nuclei, _, marker = field(rng)
    image = 100 + LIGHT * (marker + 150) + rng.normal(0, 1, SHAPE)
    table = measured(np.pad(nuclei * (nuclei % 3 > 0), ((0, 0), (0, 60))), np.pad(image, ((0, 0), (0, 60))))
    np.testing.assert_allclose(table["nucleus_to_cytoplasm"], 2, 0.15)
    np.testing.assert_allclose(table["background"], 100 + 150 * LIGHT[15::30, 16::32].flat[table["label"] - 1], atol=4)


def test_cytoplasm_outside_a_ring_is_not_taken_for_background(rng):
    nuclei, _, marker = field(rng, reach=16)
    image = 100 + marker + rng.normal(0, 2, SHAPE)
    table = measure_cells(nuclei, grow_objects(nuclei, image, distance=2), image)
    np.testing.assert_allclose(table["background"], 100, atol=2)


def test_a_confluent_field_is_all_cells_and_has_no_background_unless_one_is_given(rng):
    nuclei, cells, marker = field(rng, reach=99)
    image = 100 + marker + rng.normal(0, 2, SHAPE)
    assert stained_area(nuclei, image).all()
    table = measure_cells(nuclei, cells * (distance_to(nuclei > 0) < 3), image)
    assert np.isnan(table["background"]).all()
    np.testing.assert_allclose(table["nucleus_to_cytoplasm"], table["nucleus_mean"] / table["cytoplasm_mean"])
    np.testing.assert_allclose(measure_cells(nuclei, cells, image, background=100)["nucleus_to_cytoplasm"], 2, 0.1)
    with pytest.raises(InputError, match="background"):
        measure_cells(nuclei, cells, image, background=np.nan)


def test_each_channel_has_its_background_and_an_empty_cytoplasm_gives_a_high_ratio(rng):
    nuclei, cells, marker = field(rng)
    noise = rng.normal(0, 2, (2, *SHAPE))
    other = 30 + 100 * (nuclei > 1) + noise[1]
    table = measure_cells(nuclei, cells, marker + noise[0], channels=other[..., None], channel_names=["DNA"])
    np.testing.assert_allclose(table["background_DNA"], 30, atol=0.5)
    assert np.isnan(table["nucleus_to_cytoplasm_DNA"][0])
    assert (table["nucleus_to_cytoplasm_DNA"][1:] > 100).all()


def test_a_volume_and_a_field_with_no_cells(rng):
    radius = np.linalg.norm(np.mgrid[-8:8, -20:20, -20:20], axis=0)
    image = np.select([radius < 4, radius < 9], [160, 120], 100) + rng.normal(0, 1, radius.shape)
    assert measure_cells(radius < 4, radius < 9, image)["nucleus_to_cytoplasm"] == pytest.approx([3], abs=0.05)
    assert len(measure_cells(radius < 0, radius < 0, image)) == 0
