import numpy as np
import pytest

from limner import InputError, estimate_coverage, sdt
from limner.distance import point_coverage, rasterise
from limner.grid.edt import distance_to
from limner.scenes.localisations import filaments


@pytest.mark.parametrize("pixel_size", [(20, 35), (50, 20, 20)])
def test_counts_equal_a_histogram(pixel_size, rng):
    points = rng.normal(-3000, 100, (500, len(pixel_size)))
    raster = rasterise(points, pixel_size=pixel_size, min_count=2)
    edges = [o + s * np.arange(n + 1) for o, s, n in zip(raster.origin, pixel_size, raster.counts.shape, strict=True)]
    np.testing.assert_array_equal(raster.counts, np.histogramdd(points, edges)[0])
    np.testing.assert_array_equal(raster.mask, raster.counts > 1)
    assert raster.counts.sum() == 500


def test_the_default_pixel_is_round():
    assert rasterise([[0, 0], [9000, 500]]).spacing == (20, 20)
    assert rasterise([[5, 5]]).counts.sum() == 1


def test_filaments_give_distances_in_nanometres(rng):
    scene, bounds = filaments(rng, field=5000, count=3), [[0, 0], [5000, 5000]]
    seen, truth = (rasterise(points, pixel_size=40, bounds=bounds) for points in (scene.points, scene.curves))
    true = distance_to(truth.mask, spacing=40)
    assert abs(sdt(estimate_coverage(seen.mask), spacing=seen.spacing) - true).mean() < 60
    assert abs(sdt(point_coverage(seen.counts), spacing=seen.spacing) - true).mean() < 22
    assert abs(distance_to(seen.mask, spacing=40) - true).mean() > 200
    assert filaments(rng, field=2000, depth=600).points.shape[1] == 3


@pytest.mark.parametrize(
    ("points", "options", "cause"),
    [
        (np.zeros((0, 2)), {}, "empty"),
        (np.zeros((2, 5)), {}, "2 or 3 coordinates"),
        ([[0, np.nan]], {}, "NaN"),
        ([[0, 0], [1e9, 1e9]], {"pixel_size": 1}, "larger pixels"),
        ([[0, 0]], {"bounds": [[5, 5], [0, 0]]}, "lowest corner"),
    ],
)
def test_bad_tables_are_named(points, options, cause):
    with pytest.raises(InputError, match=cause):
        rasterise(points, **options)
