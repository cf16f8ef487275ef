"""Editing seeds on one `Walker`, and large images."""

import numpy as np
import pytest

from limner import InputError, random_walker
from limner.scenes.seeded import blob, noisy_regions
from limner.walker import Walker

SCENE = noisy_regions(100, 0.2, 0)


def edits():
    extra, erased, fifth = SCENE.seeds.copy(), SCENE.seeds * (SCENE.seeds != 3), SCENE.seeds.copy()
    extra[40:70, 50] = 1
    fifth[5, 40:60] = 5
    return [extra, SCENE.seeds, erased, fifth, extra, SCENE.seeds]


@pytest.mark.parametrize("options", [{}, {"unseeded": True}, {"weights": "gaussian", "beta": 2000, "prior": 0}])
def test_the_order_of_edits_does_not_matter(options):
    walker = Walker(SCENE.image, **options)
    for seeds in edits():
        fresh = random_walker(SCENE.image, seeds, **options)
        np.testing.assert_allclose(walker.solve(seeds).probabilities, fresh.probabilities, atol=2e-3)


def test_a_solve_starts_from_the_last_answer():
    walker = Walker(SCENE.image)
    assert walker.solve(SCENE.seeds).iterations > 2 * walker.solve(SCENE.seeds).iterations


def test_a_solve_may_be_abandoned_anywhere():
    walker, fresh = Walker(SCENE.image), random_walker(SCENE.image, SCENE.seeds)
    for stop in range(1, 24):
        list(zip(range(stop), walker.solve.steps(edits()[stop % 4]), strict=False))
    np.testing.assert_allclose(walker.solve(SCENE.seeds).probabilities, fresh.probabilities, atol=2e-3)


@pytest.mark.parametrize("options", [{}, {"prior": 0}, {"max_pixels": 2500}])
def test_after_preparing_the_first_step_is_a_fair_preview(options):
    walker = Walker(np.dstack([SCENE.image, SCENE.image**2]), channel_axis=-1, **options)
    walker.prepare()
    steps = [(now.fraction, now.preview and now.preview()) for now in walker.solve.steps(SCENE.seeds)]
    assert (steps[0][1].labels == SCENE.truth).mean() > 0.85
    assert {preview.stop for _, preview in steps if preview} == {"running"}
    fractions = [0, *(fraction for fraction, _ in steps), 1]
    assert fractions == sorted(fractions)


def test_a_stroke_that_moves_the_window_has_a_preview_before_the_new_set_up():
    walker = Walker(SCENE.image)
    walker.solve(edits()[0])
    assert (next(walker.solve.steps(SCENE.seeds)).preview().labels == SCENE.truth).mean() > 0.85


def test_changing_the_caller_s_arrays_changes_nothing():
    image = SCENE.image.copy()
    walker = Walker(image)
    image[:] = 0
    first = walker.solve(SCENE.seeds)
    first.probabilities[:] = np.nan
    assert (walker.solve(SCENE.seeds).labels == SCENE.truth).mean() > 0.95


@pytest.mark.parametrize("prior", [0, 1])
@pytest.mark.parametrize(("shape", "limit"), [((201, 230), 3000), ((33, 40, 40), 7000)])
def test_a_large_image_is_refined_at_full_resolution(shape, limit, prior, rng):
    scene = blob(shape, 0, 3)
    seeds, image = scene.seeds.copy(), scene.truth + rng.normal(0, 0.02, shape)
    result = random_walker(image, seeds, max_pixels=limit, prior=prior)
    assert result.reduced
    assert "full resolution near the boundaries" in result.notices[0]
    assert result.edge_weights.shape == shape
    assert np.count_nonzero(result.labels != scene.truth) < 0.002 * np.count_nonzero(scene.truth == 1)
    np.testing.assert_allclose(result.probabilities.sum(0), 1, atol=1e-5)


def test_reducing_keeps_seeds_that_share_a_block_and_the_mask():
    seeds, mask = SCENE.seeds.copy(), np.ones((100, 100), bool)
    seeds[0, :2], mask[50:53, 7:90] = (1, 9), False
    result = random_walker(SCENE.image, seeds, mask=mask, max_pixels=700)
    np.testing.assert_array_equal(result.labels[seeds > 0], seeds[seeds > 0])
    np.testing.assert_array_equal(result.labels > 0, mask)


def test_a_solve_may_have_its_own_prior():
    walker = Walker(SCENE.image)
    for options in ({"prior": 5}, {"prior": 0}, {}, {"unseeded": True}, {"prior": 0.2}):
        fresh = random_walker(SCENE.image, SCENE.seeds, **options)
        np.testing.assert_allclose(walker.solve(SCENE.seeds, **options).probabilities, fresh.probabilities, atol=2e-3)
    assert "Preparing" not in {now.stage for now in walker.solve.steps(SCENE.seeds, prior=3)}
    with pytest.raises(InputError, match="prior"):
        walker.solve(SCENE.seeds, prior=-1)


def test_every_preview_holds_probabilities_that_sum_to_one():
    for now in random_walker.steps(SCENE.image, SCENE.seeds):
        if now.stage == "Solving" and now.preview:
            np.testing.assert_allclose(now.preview().probabilities.sum(0), 1, atol=1e-5)


def test_most_further_strokes_on_the_background_keep_the_set_up():
    walker, seeds, rebuilt = Walker(SCENE.image), SCENE.seeds.copy(), 0
    walker.solve(seeds)
    for row in range(2, 20, 3):
        seeds[row, 2:8] = 2
        rebuilt += "Preparing" in {now.stage for now in walker.solve.steps(seeds)}
    assert rebuilt <= 1
