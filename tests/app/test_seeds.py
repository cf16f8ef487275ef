"""The Seeds workspace."""

import numpy as np

import limner
from limner.strokes import Stroke, paint


def seeds_of(desk):
    return paint((60, 90), desk.session.document.step("seeds").strokes)


def test_published_runs_the_slides_method_whatever_the_enhanced_controls_say(seeded, spots):
    seeded.set(beta=7, smoothing=3, unseeded=True, published=True)
    expected = limner.random_walker(spots()[0], seeds_of(seeded), published=True)
    np.testing.assert_allclose(seeded.output("probability_1"), expected.probabilities[0], atol=2e-3)
    plan = seeded.viewer.plan
    main = [n for n in plan.workspace.controls() if plan.workspace.applies(n, plan.scene)]
    assert [n for n in main if not plan.workspace.is_advanced(n)] == [
        "published_beta",
        "published_weights",
        "published_prior",
        "connectivity",
    ]


def test_maps_are_found_by_label_when_a_mask_leaves_one_out(seeded, as_file):
    seeded.do(seeded.session.draw, Stroke(3, 3, [(38, 64)]))
    seeded.do(seeded.bench.load, "mask", as_file("mask.png", np.arange(90) > np.full((60, 1), 40)))
    assert not seeded.output("probability_1").any()
    assert seeded.output("probability_2")[4, 60] == seeded.output("probability_3")[38, 64] == 1
