import numpy as np
import pytest


@pytest.fixture(scope="session")
def picture():
    """A clean 96 × 112 scene from 0 to 1: a disc, a slanted bar and a patch of stripes, on a gentle slope."""
    rows, cols = np.indices((96, 112))
    scene = 0.2 + cols / 1000
    scene = np.where(np.hypot(rows - 34, cols - 36) < 22, 0.8, scene)
    scene = np.where(abs(rows - 0.4 * cols - 52) < 5, 0.55, scene)
    scene = np.where((rows < 40) & (cols > 72), 0.6 + 0.25 * np.sin((rows + cols) / 2), scene)
    scene.flags.writeable = False
    return scene


@pytest.fixture(scope="session")
def noisy(picture):
    image = picture + np.random.default_rng(1).normal(0, 0.1, picture.shape)
    image.flags.writeable = False
    return image
