import numpy as np
import pytest

from limner.edges.experiments import PIPELINES, compare_methods, sweep_noise, sweep_step


@pytest.mark.parametrize("channel_axis", [None, -1])
def test_the_default_has_the_least_error_of_all_methods(channel_axis):
    table = compare_methods(size=64, channel_axis=channel_axis)
    assert list(table["method"]) == list(PIPELINES)
    assert table["method"][table["PSNR"].argmax()] == "Enhanced denoiser + Canny"
    assert (table["best Pratt"] >= table["Pratt"]).all()


def test_a_longer_step_loses_accuracy(picture):
    table = sweep_step(picture, steps=(2, 4, 8), size=64)
    assert (np.diff(table["PSNR"]) < 0).all()
    np.testing.assert_array_equal(table["PSNR"], sweep_step(picture, steps=(2, 4, 8), size=64)["PSNR"])


def test_more_noise_loses_accuracy():
    table = sweep_noise(noises=(0.5, 2), size=48)
    np.testing.assert_allclose(table["noise dB"], np.repeat([-6.02, 6.02], 3), atol=0.01)
    assert (table["PSNR"][:3] > table["PSNR"][3:] + 3).all()
