import numpy as np
import pytest

from benchmarks import fields
from limner import find_objects, split_objects
from limner.distance import learned_coverage
from limner.distance.coverage.images import sizes
from limner.distance.coverage.images.doubts import doubts
from limner.distance.coverage.images.pools import find_pool
from limner.grid.filters import gaussian
from limner.metrics.objects import object_f1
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
    monkeypatch.setattr(sizes, "SAMPLE", 48)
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


@pytest.mark.parametrize(("count", "span"), [(0, 0.9), (3, 0.9), (3, 1.15), (4, 0.62)])
def test_a_pool_of_light_is_the_field_and_no_object(count, span, rng):
    image, truth = fields.round_field(rng, count, span)
    for route in ("network", "threshold") if span > 0.75 else ("network",):
        found = find_objects(image, route=route)
        assert found.max() == count
        assert not count or object_f1(found, truth) == 1


def test_a_disc_that_fills_the_image_is_an_object_on_request(rng):
    image = fields.round_field(rng, 0)[0]
    assert find_objects(image, diameter=230).max() == find_objects(image, flatten=0).max() == 1


def test_light_that_only_fades_hides_nothing(rng):
    light = np.exp(-(np.hypot(*np.mgrid[-80:80, -80:80]) ** 2) / 6000)
    assert find_pool(light + rng.normal(0, 0.2, light.shape)) is None
    assert find_pool(light) is None


def test_giants_are_found_whole_beside_the_rest(rng):
    image, truth = fields.giants(rng)
    found = find_objects(image)
    assert object_f1(found, truth) == 1
    assert overlap_scores(found, truth).dice > 0.95


def test_neither_a_ball_of_nuclei_nor_a_pale_cell_is_a_giant(rng):
    truth, distance = fields.scattered(rng, 220, np.full(16, 5.5)), np.hypot(*(np.indices((220, 220)) - 60))
    truth[np.isin(truth, truth[(distance < 52) | (distance[::-1, ::-1] < 44)])] = 0
    packed = [(60 + 10.5 * row, 60 + 12 * col + 6 * (row % 2)) for row in range(-4, 5) for col in range(-4, 5)]
    for centre in [(160, 160), *(each for each in packed if np.hypot(*np.subtract(each, 60)) < 40)]:
        truth[ball(truth.shape, np.array(centre), 5.5)] = truth.max() + 1
    image = np.maximum(truth > 0, 0.6 * (distance < 44) + 0.35 * (distance[::-1, ::-1] < 36))
    found = find_objects(gaussian(image, 0.8) + rng.normal(0, 0.03, image.shape))
    assert found.max() == len(np.unique(truth)) - 1
    assert found[160, 160] and not found[160, 180]


@pytest.mark.parametrize("radius", [8, 20])
def test_a_waist_parts_discs_that_overlap_by_a_radius(radius, rng):
    image, truth = fields.overlapping(rng, radius, 1)
    assert object_f1(find_objects(image), truth) == object_f1(split_objects(truth > 0), truth) == 1
    assert find_objects(image, split=0).max() == 4


@pytest.mark.parametrize(("width", "count"), [(3, 8), (0.6, 14)])
def test_fibres_are_sent_to_the_threshold(width, count, rng):
    (rows, cols), notices = np.indices((200, 200)) - 100, []
    for _ in range(5):
        turns, offsets = rng.uniform(0, np.pi, (count, 1, 1)), rng.uniform(-45, 45, (count, 1, 1))
        lines = abs(rows * np.cos(turns) + cols * np.sin(turns) - offsets) < width
        fibres = lines.any(0) & (np.hypot(rows, cols) < 70)
        notices += learned_coverage(gaussian(fibres, 0.7) + rng.normal(0, 0.03, fibres.shape)).notices
    assert sum("use a threshold" in notice for notice in notices) >= 4


def test_the_spaces_of_a_mesh_are_told_from_cells_and_from_bubbles():
    rows, cols = np.indices((120, 120))
    patch, lines = (rows < 82) & (cols < 82), (rows % 20 < 2) | (cols % 20 < 2)
    spaces, distance = np.float32(patch & ~lines), np.hypot(rows % 40 - 20, cols % 40 - 20)
    assert "spaces between lines" in doubts(spaces, np.float32(patch & lines), 20)[0]
    assert not doubts(spaces, spaces, 20)
    assert not doubts(np.float32(distance < 10), np.float32(abs(distance - 11) < 1), 20)
