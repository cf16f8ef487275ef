"""What the leaf scenes are meant to show, at the default settings."""

import numpy as np
import pytest

import limner
from limner.contour import box
from limner.scenes.leaves import leaf_scene


@pytest.mark.parametrize(("seed", "size", "boxed"), [(0, 256, False), (1, 128, True), (2, 128, False), (3, 160, True)])
def test_only_the_learned_prior_finds_the_leaf(leaf_prior, iou, seed, size, boxed):
    scene = leaf_scene(seed, size=size, season=0.8)
    start = box(scene.mask.shape) if boxed else None
    alone = limner.active_contour(scene.image, start, channel_axis=-1).mask
    misled = limner.active_contour(scene.image, start, leaf_prior, channel_axis=-1, mode="template").mask
    learned = limner.active_contour(scene.image, start, leaf_prior, channel_axis=-1).mask
    assert alone[scene.distractor].mean() > 0.9
    assert 0 < iou(misled, scene.mask) < 0.5
    assert iou(learned, scene.mask) > 0.96
    assert learned[scene.distractor].mean() < 0.02


def test_the_prior_term_is_what_sheds_the_pebble(leaf_prior, autumn):
    arguments = (autumn.image, box(autumn.mask.shape), leaf_prior)
    with_it, without = (limner.active_contour(*arguments, channel_axis=-1, prior_weight=each).mask for each in (1, 0))
    assert with_it[autumn.distractor].mean() < 0.02 < 0.9 < without[autumn.distractor].mean()


def test_the_right_template_does_not_mislead(leaf_prior, autumn, iou):
    found = limner.active_contour(
        autumn.image, None, leaf_prior, channel_axis=-1, mode="template", template="example 7"
    )
    assert iou(found.mask, autumn.mask) > 0.95


def test_the_papers_model_sheds_the_distractor_too(leaf_prior, autumn, iou):
    start = box(autumn.mask.shape)
    assert (
        limner.active_contour(autumn.image, start, channel_axis=-1, published=True, colour=True)
        .mask[autumn.distractor]
        .mean()
        > 0.9
    )
    assert (
        iou(
            limner.active_contour(autumn.image, start, leaf_prior, channel_axis=-1, published=True, colour=True).mask,
            autumn.mask,
        )
        > 0.9
    )


def test_the_template_follows_the_image(leaf_prior, autumn):
    options = {"channel_axis": -1, "published": True, "colour": True}
    last = [limner.active_contour(autumn.image, None, leaf_prior, k=k, **options).history[-1] for k in (0, 4)]
    assert last[1].energy["prior"] < 0.6 * last[0].energy["prior"]


def test_scenes_are_seeded_and_scale(iou):
    small, again, large = leaf_scene(5, size=64), leaf_scene(5, size=64), leaf_scene(5, size=192)
    np.testing.assert_array_equal(small.image, again.image)
    assert iou(large.mask[1::3, 1::3], small.mask) > 0.98
    assert iou(leaf_scene(6, size=64).mask, small.mask) < 0.9
    with pytest.raises(limner.InputError, match="season"):
        leaf_scene(season=2)
