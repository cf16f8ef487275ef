import numpy as np
import pytest

from limner import InputError, sdt, split_objects
from limner.distance import filter_objects, kernel_coverage, kernel_depth, speck_size
from limner.distance.objects.depth import _SHARE, flood
from limner.grid.filters import gaussian
from limner.metrics.objects import object_f1
from limner.scenes.masks import ball, corrupt
from limner.scenes.nuclei import nuclei
from limner.steps import drain
from peers import ndi, skimage

PAIR = ball((70, 90), np.array([35, 28]), 16) | ball((70, 90), np.array([35, 57]), 20)


def test_a_bar_is_one_object_and_two_discs_are_two(rng):
    bar = np.pad(np.ones((11, 60), bool), 8)
    for mask, count in ((bar, 1), (PAIR, 2)):
        assert split_objects(mask).max() == count
        assert sum(split_objects(corrupt(rng, mask, 0.05, 0.15)).max() == count for _ in range(20)) >= 18
        np.testing.assert_array_equal(split_objects(mask) > 0, mask)


def test_a_bar_is_one_object_at_any_angle():
    rows, columns = np.indices((76, 76)) - 38
    for angle in np.linspace(0, np.pi / 2, 8):
        across, along = rows * np.cos(angle) + columns * np.sin(angle), columns * np.cos(angle) - rows * np.sin(angle)
        assert split_objects((abs(across) < 5.5) & (abs(along) < 30)).max() == 1


def test_a_disc_that_fills_the_image_stays_whole():
    assert split_objects(ball((200, 200), np.array([100, 100]), 95)).max() == 1


def test_a_bud_with_no_neck_is_cut_off():
    labels = split_objects(ball((50, 60), np.array([25, 25]), 15) | ball((50, 60), np.array([25, 42]), 8))
    assert labels[25, 25] != labels[25, 46]


def test_balls_are_parted_with_spacing():
    mask = (ball((44, 30, 30), np.array([14, 15, 15]), 10) | ball((44, 30, 30), np.array([30, 15, 15]), 10))[::2]
    for published in (False, True):
        labels = split_objects(mask, spacing=(2, 1, 1), published=published)
        assert labels.max() == 2
        assert labels[7, 15, 15] != labels[15, 15, 15]


def test_a_crowd_is_parted_and_split_runs_from_components_to_every_dip(rng):
    truth = nuclei(rng, (128, 128), 45, radius=7)[1]
    found = [split_objects(truth, split=split) for split in (0, 0.1, 0.5, 1)]
    assert [each.max() for each in found] == sorted(each.max() for each in found)
    assert object_f1(found[2], truth) > 0.95 > 0.7 > object_f1(found[0], truth)


def test_a_dark_seam_parts_what_the_outline_does_not():
    rows, columns = np.indices((40, 60))
    mask, image = np.hypot((rows - 20) / 11, (columns - 30) / 17) < 1, 1 - 0.8 * np.exp(-((columns - 30) ** 2) / 2)
    assert (split_objects(mask).max(), split_objects(mask, image=image).max()) == (1, 2)


def test_a_given_depth_or_coverage_is_used():
    assert split_objects(PAIR, depth=sdt(~PAIR * 0.25, p_max=0.75), split=0.9).max() == 2
    assert split_objects(PAIR, depth=PAIR).max() == 1
    assert split_objects(PAIR, coverage=PAIR * (np.arange(90) < 35)).max() == 1


def test_the_published_watershed_has_an_object_for_each_maximum_of_the_papers_depth(rng, reference):
    mask = gaussian(rng.normal(size=(50, 60)), 2.5) > 0
    background = kernel_coverage(~mask, radius=2.5, crossover=0.35, width=0.5, steepness=0.5, within_mask=True)
    depth = np.where(mask, sdt(background, p_max=0.9).astype(np.float32).round(5), -1)
    maxima = reference(lambda: ndi.label(skimage.morphology.local_maxima(depth), np.ones((3, 3)))[0])
    labels = split_objects(mask, published=True)
    assert labels.max() == maxima.max() == len(np.unique(labels[maxima > 0]))


@pytest.mark.parametrize("option", ["radius", "crossover", "width", "steepness", "p_max"])
def test_each_option_of_the_papers_depth_has_an_effect(option):
    changed = kernel_depth(PAIR, **{option: 6 if option in ("radius", "steepness") else 0.7})
    assert abs(changed - kernel_depth(PAIR)).max() > 0.01


def test_hills_join_as_they_would_one_pass_at_a_time(rng):
    for _ in range(20):
        depth = rng.random(60).round(4) + 0.01
        peaks, kept = np.flatnonzero(np.diff(np.sign(np.diff(np.pad(depth, 1)))) < 0), 0
        for at in peaks:  # A peak stays if every way to higher ground dips below its share.
            ways = (depth[at:], depth[at::-1])
            dips = [way[: np.argmax(way > depth[at])].min() for way in ways if way.max() > depth[at]]
            kept += max(dips, default=0) < _SHARE * depth[at]
        assert len(np.unique(drain(flood(depth[None], np.ones((1, 60), bool), 0.5)))) == kept


def test_filters():
    labels = np.zeros((30, 30), np.int64)
    labels[:5, :5], labels[10:20, 10:20], labels[25, 25] = 4, 10**12, 9
    assert speck_size(labels) == 16
    for options, sizes in (
        ({}, [25, 100]),
        ({"min_size": 0, "max_size": 50}, [25, 1]),
        ({"keep_border": False}, [100]),
    ):
        assert np.bincount(filter_objects(labels, **options).ravel())[1:].tolist() == sizes


def test_bad_input_is_named():
    with pytest.raises(InputError, match="same size"):
        split_objects(PAIR, image=PAIR.T)
    with pytest.raises(InputError, match="split has no effect"):
        split_objects(PAIR, published=True, split=0.3)
