import numpy as np
import pytest

import limner
from limner.scenes.leaves import leaf_scene


@pytest.fixture(scope="session")
def iou():
    return lambda found, truth: (found & truth).sum() / (found | truth).sum()


@pytest.fixture(scope="session")
def disc():
    def draw(radius, row=48, col=48, shape=(96, 96)):
        rows, cols = np.indices(shape)
        return np.hypot(rows - row, cols - col) < radius

    return draw


@pytest.fixture(scope="session")
def leaves():
    return [leaf_scene(100 + number, size=96, season=number / 7) for number in range(8)]


@pytest.fixture(scope="session")
def leaf_prior(leaves):
    return limner.train_prior([leaf.image for leaf in leaves], [leaf.mask for leaf in leaves], channel_axis=-1)


@pytest.fixture(scope="session")
def autumn():
    return leaf_scene(3, size=96, season=0.8)
