from pathlib import Path

import numpy as np
import pytest

from limner import InputError, random_walker
from limner.grid.filters import gaussian
from limner.scenes.seeded import blob, scattered_cells
from limner.walker import Appearance, learn_appearance

TAUGHT, OTHER = scattered_cells(128, rng=0), scattered_cells(128, rng=1)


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
def test_exposure_does_not_matter(appearance, gain):
    found = [random_walker(image, None, appearance=appearance) for image in (OTHER.image, (OTHER.image + 3) * gain)]
    np.testing.assert_allclose(found[0].probabilities, found[1].probabilities, atol=2e-3)


def test_another_kind_of_image_gets_a_notice(appearance, rng):
    assert "unlike" in random_walker(mosaic(rng)[0], None, appearance=appearance).notices[0]


def mosaic(rng, size=160):
    """Fine and coarse grain of equal mean and contrast, with two strokes in each."""
    fine, coarse = (grain / grain.std() for grain in (gaussian(rng.normal(size=(size, size)), s) for s in (0.8, 2)))
    truth = np.where(np.arange(size) < np.full((size, 1), size // 2), 1, 2)
    seeds = np.zeros_like(truth)
    seeds[10:-10, [20, 50, -50, -20]] = 1, 1, 2, 2
    return np.where(truth == 1, fine, coarse), seeds, truth


def test_a_texture_is_known_when_turned_and_when_magnified(rng, iou):
    (image, seeds, _), (other, _, truth) = mosaic(rng), mosaic(rng)
    model = learn_appearance(image, seeds)
    assert iou(random_walker(other.T, None, appearance=model).labels, truth.T) > 0.9
    larger, truth = (np.kron(each, np.ones((2, 2))) for each in (other, truth))
    assert iou(random_walker(larger, None, appearance=model.rescaled(2)).labels, truth) > 0.9


def test_each_image_may_teach_one_label(iou):
    second = scattered_cells(rng=2)
    images, seeds = (
        [TAUGHT.image, second.image],
        [TAUGHT.seeds * (TAUGHT.seeds == 1), second.seeds * (second.seeds == 2)],
    )
    first, both = learn_appearance(images[0], seeds[0]), learn_appearance(images, seeds)
    assert learn_appearance(images[1], seeds[1], previous=first).to_bytes() == both.to_bytes()
    assert (both.images, both.labels.tolist()) == (2, [1, 2])
    assert iou(random_walker(OTHER.image, None, appearance=both).labels, OTHER.truth) > 0.88
    with pytest.raises(InputError, match="Only label 1 has been taught"):
        random_walker(OTHER.image, None, appearance=first)
    with pytest.raises(InputError, match="2 images and 1 seed maps"):
        learn_appearance(images, seeds[:1])


def test_it_carries_between_volumes(iou):
    first, second = blob((24, 32, 32), 0.2, 0), blob((24, 32, 32), 0.2, 1)
    found = random_walker(second.image, None, appearance=learn_appearance(first.image, first.seeds))
    assert iou(found.labels, second.truth) > 0.75


def test_other_channels_are_refused(appearance):
    with pytest.raises(InputError, match="channel"):
        random_walker(np.ones((9, 9, 3)), None, appearance=appearance, channel_axis=-1)


def test_a_saved_model_gives_the_same_result(appearance):
    models = appearance, Appearance.from_bytes(appearance.to_bytes())
    np.testing.assert_array_equal(*(random_walker(OTHER.image, None, appearance=m).probabilities for m in models))


def test_a_version_1_file_opens_works_and_saves_as_it_was(iou):
    data = (Path(__file__).parent / "version-1.appearance").read_bytes()
    model = Appearance.from_bytes(data)
    result = random_walker(OTHER.image, None, appearance=model)
    assert iou(result.labels, OTHER.truth) > 0.88
    assert (model.to_bytes(), result.notices) == (data, ())
    assert "unlike" in random_walker(1000 * OTHER.image, None, appearance=model).notices[0]
    with pytest.raises(InputError, match="cannot be added to"):
        learn_appearance(TAUGHT.image, TAUGHT.seeds, previous=model)
