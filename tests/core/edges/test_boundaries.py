import numpy as np
import pytest

from limner import InputError
from limner.edges import boundary_weights, detect_edges, find_edges
from limner.metrics.edges import edge_scores
from peers import skimage

BEYOND = np.hypot(*np.mgrid[-80:80, -80:80]) - 48


def test_a_textured_object_is_outlined_better_than_by_plain_canny(reference):
    gravel = reference(lambda: skimage.data.gravel()[:160, :160] / 255)
    image = np.dstack([np.where(BEYOND < 0, 0.5 * gravel + tint, 0.1 * gravel.T + 0.4) for tint in (0.3, 0.2, 0.1)])
    ours, plain = (
        edge_scores(detect_edges(image, detector=detector, channel_axis=-1).edges, abs(BEYOND) < 0.5)
        for detector in (None, "canny")
    )
    assert ours.recall > 0.9
    assert ours.precision > 1.2 * plain.precision


def test_a_change_of_hue_weighs_more_than_one_of_brightness():
    inside = (BEYOND < 0)[..., None]
    hue, shade = (boundary_weights(np.where(inside, c, 0.5), channel_axis=-1) for c in ([0.8, 0.2, 0.5], [0.8] * 3))
    assert hue[abs(BEYOND) < 1].mean() > 2 * shade[abs(BEYOND) < 1].mean()


def test_weights_scale_the_strength_and_move_no_edge(picture):
    plain, doubled = find_edges(picture, high=0.2), find_edges(picture, high=0.4, weights=np.full(picture.shape, 2))
    np.testing.assert_array_equal(doubled.edges, plain.edges)
    with pytest.raises(InputError, match="weights"):
        find_edges(picture, weights=np.ones((3, 3)))


def test_each_slice_is_weighed_apart_along_any_axis(picture):
    slices = np.stack([picture, picture[::-1]])
    weights = boundary_weights(np.moveaxis(slices, 0, 1), slice_axis=1)
    np.testing.assert_allclose(weights[:, 0], boundary_weights(picture), rtol=1e-4)
