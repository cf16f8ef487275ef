import numpy as np
import pytest

from limner.distance import learned_coverage
from limner.distance.coverage import learned
from limner.grid.filters import gaussian
from limner.metrics.overlap import overlap_scores
from limner.scenes.masks import ball
from limner.scenes.nuclei import nuclei


@pytest.mark.parametrize(("radius", "side"), [(2, 64), (3, 80), (6, 96), (14, 128), (40, 200), (95, 290)])
def test_the_size_is_found_and_areas_are_unbiased(radius, side, rng):
    centres = np.arange(1.4 * radius + 3, side - radius, 3 * radius + 3)
    mask = np.any([ball((side, side), rng.random(2) + np.array([r, c]), radius) for r in centres for c in centres], 0)
    seen = learned_coverage(gaussian(mask, 0.7) + rng.normal(0, 0.05, mask.shape))
    assert seen.diameter == pytest.approx(2 * radius, rel=0.25)
    assert np.sum(seen.inside > 0.5) == pytest.approx(mask.sum(), rel=0.1 if radius >= 3 else 0.25)


def test_a_large_image_is_measured_on_samples(rng, monkeypatch):
    monkeypatch.setattr(learned, "_SAMPLE", 48)
    image, truth = nuclei(rng, (120, 130), radius=5)
    seen = learned_coverage(image)
    assert seen.diameter == pytest.approx(10, rel=0.25)
    assert overlap_scores(seen.inside > 0.5, truth).dice > 0.9


def test_a_preview_comes_before_most_of_the_work(rng):
    image, truth = nuclei(rng, (96, 96))
    first = next(now for now in learned_coverage.steps(image) if now.preview)
    assert first.fraction < 0.3
    assert overlap_scores(first.preview().inside > 0.5, truth).dice > 0.75


def test_an_empty_field_says_so(rng):
    assert "no objects" in learned_coverage(rng.normal(size=(64, 64))).notices[0]
    assert not learned_coverage(nuclei(rng, (64, 64))[0]).notices
