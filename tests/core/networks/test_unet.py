from importlib import resources

import numpy as np

from limner.networks import load_weights, unet
from limner.networks.inputs import network_input
from limner.scenes.nuclei import nuclei
from limner.steps import drain


def test_tiles_leave_no_trace(rng, monkeypatch):
    inputs, weights = network_input(nuclei(rng, (90, 150))[0][None, None]), load_weights("images")
    whole = drain(unet.run_unet(weights, inputs, ("inside",)))
    monkeypatch.setattr(unet, "_TILE", 64)
    tiled = drain(unet.run_unet(weights, inputs, ("inside",)))
    assert np.mean((tiled > 0) != (whole > 0)) < 0.001


def test_the_input_does_not_depend_on_units(rng):
    image = rng.random((1, 2, 30, 41), np.float32)
    np.testing.assert_allclose(network_input(image * 500 + 100), network_input(image), atol=1e-3)
    np.testing.assert_allclose(network_input(image.repeat(3, 0)), network_input(image), atol=1e-3)


def test_the_weights_are_under_a_megabyte():
    folder = resources.files("limner.networks") / "weights"
    assert sum(len((folder / f"{name}.npz").read_bytes()) for name in ("images", "masks", "outlines")) < 10**6
