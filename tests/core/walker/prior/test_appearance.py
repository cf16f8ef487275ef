from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from limner import InputError, random_walker
from limner.scenes.seeded import scattered_cells
from limner.walker import Appearance, learn_appearance

TAUGHT, OTHER = scattered_cells(96, rng=0), scattered_cells(128, rng=1)


@pytest.fixture(scope="module")
def appearance():
    return learn_appearance(TAUGHT.image, TAUGHT.seeds)


def test_it_segments_an_image_with_no_seeds(appearance, iou):
    image = OTHER.image.copy()
    image[0, 0] = 30  # A hot pixel changes the image's range, and must not change what its values mean.
    result = random_walker(image, None, appearance=appearance)
    assert iou(result.labels, OTHER.truth) > 0.88
    assert not result.notices


def test_it_finds_nothing_in_an_empty_field(appearance, rng):
    assert (random_walker(rng.normal(0, 0.2, (96, 96)), None, appearance=appearance).labels == 2).all()


def test_colour_carries_over(iou):
    def stain(scene):
        return np.clip(np.multiply.outer(scene.image, (-60, -90, 10)) + 170, 0, 255).astype(np.uint8)

    model = learn_appearance(stain(TAUGHT), TAUGHT.seeds, channel_axis=-1)
    assert iou(random_walker(stain(OTHER), None, appearance=model, channel_axis=-1).labels, OTHER.truth) > 0.88


def test_seeds_may_be_added(appearance):
    seeds = np.zeros((128, 128), int)
    seeds[:3, :3] = 5
    result = random_walker(OTHER.image, seeds, appearance=appearance)
    assert result.label_values.tolist() == np.unique(result.labels).tolist() == [1, 2, 5]


@pytest.mark.parametrize("gain", [1000, 0.001])
def test_values_in_other_units_get_a_notice(appearance, gain):
    assert "check its scale" in random_walker(OTHER.image * gain, None, appearance=appearance).notices[0]


def test_other_channels_are_refused(appearance):
    with pytest.raises(InputError, match="channel"):
        random_walker(np.ones((9, 9, 3)), None, appearance=appearance, channel_axis=-1)


def test_a_saved_model_gives_the_same_result(appearance):
    models = appearance, Appearance.from_bytes(appearance.to_bytes())
    np.testing.assert_array_equal(*(random_walker(OTHER.image, None, appearance=m).probabilities for m in models))


def test_a_version_1_file_opens(iou):
    model = Appearance.from_bytes((Path(__file__).parent / "version-1.appearance").read_bytes())
    assert iou(random_walker(OTHER.image, None, appearance=model).labels, OTHER.truth) > 0.88


@pytest.mark.parametrize("damage", [{"shares": np.ones(3)}, {"bandwidth": 0.0}, {"labels": np.array([2, 1])}])
def test_a_damaged_file_is_refused(appearance, damage):
    with pytest.raises(InputError, match="damaged"):
        Appearance.from_bytes(replace(appearance, **damage).to_bytes())
