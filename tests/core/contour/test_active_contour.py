"""What the contour finds, and what it reports."""

import itertools
import pickle

import numpy as np
import pytest

import limner
from limner.contour import MODES, Frame, Prior, box, ellipse
from limner.grid.filters import gaussian
from limner.scenes.leaves import leaf_scene


@pytest.mark.parametrize("mode", ["default", "paper", "bhattacharyya", "misclassification"])
def test_each_mode_finds_a_noisy_disc(disc, iou, rng, mode):
    result = limner.active_contour(disc(30) + rng.normal(0, 0.3, (96, 96)), mode=mode)
    assert iou(result.mask, disc(30)) > 0.95
    assert (result.stopped, result.notices) == ("stationary", ())
    assert len(result.history) < (250 if mode == "paper" else 20)


@pytest.mark.parametrize("scheme", ["cuts", "level set"])
def test_the_outline_splits_and_merges(disc, iou, rng, scheme):
    two, noise = disc(11, 36, 34) | disc(11, 60, 62), rng.normal(0, 0.2, (96, 96))
    assert iou(limner.active_contour(two + noise, box((96, 96)), scheme=scheme).mask, two) > 0.95
    assert iou(limner.active_contour(disc(34) + noise, two, scheme=scheme).mask, disc(34)) > 0.95


def test_holes_dabs_texture_and_objects_on_the_frame(disc, iou, rng):
    noise, ring, corner = rng.normal(0, 1, (96, 96)), disc(34) & ~disc(15), disc(50, 0, 0)
    for image, start, truth in [
        (ring + 0.2 * noise, None, ring),
        (disc(34) + 0.3 * noise, disc(2), disc(34)),
        (noise * np.where(disc(30), 1, 0.2), None, disc(30)),
        (corner + 0.2 * noise, box((96, 96), (0, 0, 40, 40)), corner),
        (disc(15) + 0.2 * noise, box((96, 96), (2, 2, 94, 94)), disc(15)),
    ]:
        assert iou(limner.active_contour(image, start).mask, truth) > 0.93


def test_a_box_gives_one_object_unless_another_is_as_evident(disc, iou, rng):
    main, specks, twin = disc(19, 44, 40), disc(3, 28, 66) | disc(3, 66, 66), disc(8, 68, 62)
    image, start = (main | specks) + rng.normal(0, 0.05, main.shape), box(main.shape)
    assert limner.active_contour(image, main | specks).mask[specks].all()  # This start has three parts.
    assert limner.active_contour(image, start, smoothness=0.2).mask[specks].all()
    assert not limner.active_contour(image, start).mask[specks].any()
    assert iou(limner.active_contour(image + (twin & ~specks), start).mask, main | twin) > 0.95


def test_a_leak_is_pointed_out(disc, rng):
    image = disc(44) + 0.02 * disc(6) + rng.normal(0, 0.05, (96, 96))
    assert "leaked" in limner.active_contour(image, disc(8)).notices[0]


def test_texture_is_learned_when_colour_says_nothing(disc, iou, rng):
    def scene(truth):
        fine, coarse = (np.sign(gaussian(rng.normal(size=truth.shape), width)) for width in (0, 3))
        return np.where(truth, fine, coarse)

    prior, truth = Prior().add(scene(disc(30)), disc(30)), disc(26, 36, 58)
    assert iou(limner.active_contour(scene(truth), None, prior).mask, truth) > 0.8


def test_one_outlined_object_teaches_the_rest(disc, iou, rng):
    places = list(itertools.product((20, 60, 100, 140), repeat=2))
    spots = [disc(rng.uniform(6, 10), *place, (160, 160)) for place in places]
    alike, brighter = np.any(spots[::2], 0), np.any(spots[1::2], 0)
    image = 0.4 * alike + brighter + rng.normal(0, 0.08, alike.shape)
    prior = Prior().add(image, spots[0])
    assert iou(limner.active_contour(image, None, prior).mask, alike) > 0.95
    assert iou(limner.active_contour(image, spots[2], prior).mask, spots[2]) > 0.9
    # More examples from the same scene must not teach it to look only where they lie.
    for count in range(2, 6):
        prior = prior.add(image + rng.normal(0, 0.01, image.shape), np.any(spots[: 2 * count : 2], 0))
    assert iou(limner.active_contour(image, None, prior).mask, alike) > 0.95


def test_one_example_carries_over_to_an_unlike_image(disc, iou, rng):
    noise = rng.normal(0, 0.03, (96, 96))
    prior = Prior().add(0.2 + 0.3 * disc(20) + noise, disc(20))
    assert iou(limner.active_contour(0.5 + 0.3 * disc(24) + noise.T, None, prior).mask, disc(24)) > 0.95


def test_layout_is_learned_when_colour_says_nothing(disc, iou, rng):
    def scene(number):
        truth = disc(rng.uniform(15, 25), *rng.uniform(42, 54, 2))
        inside, outside = (0.7, 0.3) if number % 2 else (0.3, 0.7)
        return np.where(truth, inside, outside) + rng.normal(0, 0.05, truth.shape), truth

    prior = limner.train_prior(*zip(*map(scene, range(6)), strict=True))
    for image, truth in map(scene, range(2)):
        assert iou(limner.active_contour(image, None, prior).mask, truth) > 0.95


@pytest.mark.parametrize("mode", [mode for mode in MODES if mode != "paper"])
def test_the_energy_never_rises_on_cells_of_one_size(leaf_prior, mode):
    scene = leaf_scene(1, size=160, season=0.5)
    result = limner.active_contour(scene.image, box((160, 160)), leaf_prior, channel_axis=-1, mode=mode)
    same = np.diff([frame.cell for frame in result.history]) == 0
    total = result.energies["total"]
    assert (np.diff(total)[same] <= 1e-12).all()
    assert total[-1] < total[0] - 0.1
    np.testing.assert_allclose(sum(result.energies.values()), 2 * total)


def test_the_papers_mode_lowers_its_energy_and_gives_phi(leaf_prior, autumn):
    result = limner.active_contour(autumn.image, None, leaf_prior, channel_axis=-1, mode="paper")
    assert result.energies["total"][-1] < result.energies["total"][0]
    assert set(result.energies) == {"separation", "prior", "constraint", "length", "total"}
    np.testing.assert_array_equal(result.phi < 0, result.mask)
    assert np.median(np.hypot(*np.gradient(result.phi))) == pytest.approx(1, abs=0.05)


def test_published_is_the_papers_model_in_grey_from_the_central_box(leaf_prior, autumn):
    arguments = {"prior": leaf_prior, "channel_axis": -1, "max_iterations": 20}
    published = limner.active_contour(autumn.image, published=True, **arguments)
    spelled_out = limner.active_contour(autumn.image, box((96, 96)), mode="paper", colour=False, **arguments)
    assert published.history[-1].energy == spelled_out.history[-1].energy
    assert (published.history[-1].components, published.evidence) == (("brightness",), None)


def test_previews_are_the_history(leaf_prior, autumn):
    arguments = (autumn.image, ellipse((96, 96)), leaf_prior)
    steps = [
        (now.fraction, now.preview and now.preview())
        for now in limner.active_contour.steps(*arguments, channel_axis=-1)
    ]
    result = pickle.loads(pickle.dumps(limner.active_contour(*arguments, channel_axis=-1)))
    fractions, frames = [fraction for fraction, _ in steps], [frame for _, frame in steps if isinstance(frame, Frame)]
    assert fractions == sorted(fractions)
    assert {frame.iteration for frame in frames} == set(range(len(result.history)))
    np.testing.assert_array_equal(frames[0].mask, ellipse((96, 96)))
    np.testing.assert_array_equal(frames[-1].mask, result.mask)
    last = result.history[-1]
    assert last.components[:2] == ("evidence", "brightness")
    assert [curve.sum() for curve in last.prior] == [pytest.approx(1)]
    for curves in (last.inside, last.outside):
        assert [curve.shape for curve in curves] == [axis.shape for axis in last.values]
        np.testing.assert_allclose([curve.sum() for curve in curves], [1, 1, 1, 1], atol=1e-6)
    assert last.inside[1] @ last.values[1] == pytest.approx(
        (autumn.image[autumn.mask] @ [0.2125, 0.7154, 0.0721]).mean(), abs=4
    )
    assert result.evidence[autumn.mask].mean() > 0 > result.evidence[autumn.distractor].mean()


def test_four_times_the_pixels_give_the_same_outline(leaf_prior, iou):
    for prior in (None, leaf_prior):
        small, large = (
            limner.active_contour(leaf_scene(4, size=n).image, None, prior, channel_axis=-1) for n in (150, 300)
        )
        assert iou(small.mask.repeat(2, 0).repeat(2, 1), large.mask) > 0.96


@pytest.mark.parametrize(
    "change",
    [
        {"colour": False},
        {"k": 1},
        {"smoothness": 3},
        {"prior_weight": 3},
        {"evidence_weight": 0},
        {"constraint_weight": 20},
        {"edge_weight": 0},
        {"scheme": "level set"},
        {"mode": "template", "template": 5},
        {"published": True, "time_step": 0.1},
        {"published": True, "max_iterations": 2},
        {"published": True, "colour": True},
        {"published": True, "k": 1},
        {"published": True, "prior_weight": 3},
    ],
    ids=str,
)
def test_each_option_has_an_effect(leaf_prior, autumn, change):
    usual = {"channel_axis": -1, "max_iterations": 6, "published": "published" in change}
    one, other = (
        limner.active_contour(autumn.image, box((96, 96)), leaf_prior, **each) for each in (usual, usual | change)
    )
    assert one.history[-1].energy["total"] != other.history[-1].energy["total"]


def test_reasons_for_stopping(disc, rng, leaf_prior):
    image = disc(12, 16, 16) + rng.normal(0, 0.1, (96, 96))
    cut_short = limner.active_contour(image, box((96, 96), (0, 0, 60, 60)), mode="paper", max_iterations=3)
    assert (cut_short.stopped, len(cut_short.history)) == ("iteration limit", 4)
    missed = limner.active_contour(image, disc(10, 70, 70), Prior().add(image, disc(12, 16, 16)))
    assert (missed.stopped, missed.mask.any()) == ("vanished", False)
    assert "vanished" in missed.notices[0]
    sand = limner.active_contour(leaf_scene(0).image[:30, :30], None, leaf_prior, channel_axis=-1)
    assert sand.stopped == "vanished"
    assert "Nothing in this image looks like" in sand.notices[0]


def test_start_shapes():
    assert np.array_equal(np.argwhere(box((8, 12)))[[0, -1]], [(2, 3), (5, 8)])
    assert np.array_equal(box((9, 9), (7, 20, 2, 4)), box((9, 9, 3), (2, 4, 7, 9)))
    assert ellipse((200, 300)).sum() == pytest.approx(np.pi * 50 * 75, rel=0.01)
    with pytest.raises(limner.InputError, match="four numbers"):
        box((8, 8), (1, 2, 3))
