import numpy as np
import pytest

from limner import InputError
from limner.scenes.noise import NOISES, add_noise

BANDS = np.repeat(np.array([[20], [70], [220]], np.uint8), 20_000, axis=1)


def test_gaussian_noise_is_even_and_not_clipped():
    noise = add_noise(BANDS, level=0.2) - BANDS
    np.testing.assert_allclose(noise.std(1), 40, rtol=0.02)
    np.testing.assert_allclose(noise.mean(1), 0, atol=1)


def test_poisson_noise_grows_with_the_root_of_brightness():
    noise = add_noise(BANDS, kind="poisson", level=0.2) - BANDS
    np.testing.assert_allclose(noise.std(1), [0, 20, 40], rtol=0.02)
    np.testing.assert_allclose(noise.mean(1), 0, atol=1)


def test_salt_and_pepper_come_in_equal_shares():
    values, counts = np.unique(add_noise(BANDS, kind="salt-and-pepper", level=0.2)[1], return_counts=True)
    assert values.tolist() == [20, 70, 220]
    np.testing.assert_allclose(counts / 20_000, [0.1, 0.8, 0.1], atol=0.01)


@pytest.mark.parametrize("kind", NOISES)
def test_noise_is_seeded_and_leaves_its_input_alone(kind):
    image = np.linspace(-1, 1, 200)
    image.flags.writeable = False
    np.testing.assert_array_equal(add_noise(image, kind=kind), add_noise(image, kind=kind))
    assert (add_noise(image, kind=kind, rng=1) != add_noise(image, kind=kind)).any()
    np.testing.assert_array_equal(add_noise(image, kind=kind, level=0), image)
    assert np.isfinite(add_noise(np.ones((1, 1), bool), kind=kind)).all()


@pytest.mark.parametrize("options", [{"kind": "pink"}, {"level": -1}, {"kind": "salt-and-pepper", "level": 2}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="must be"):
        add_noise(BANDS, **options)
