"""How the contour reads its start without examples: round an object, touching one, or on a texture."""

import numpy as np
import pytest

import limner
from limner.contour import Prior, box, ellipse
from limner.grid.filters import gaussian
from limner.grid.morphology import dilate

SHAPE, AROUND = (96, 128), (31, 20, 66, 52)


def abdomen(shape, rng):
    """A body in air, in Hounsfield units, with bone, and an organ that touches a neighbour just as bright."""

    def part(top, left, bottom, right, front=3, back=17):
        return ellipse(
            shape, (front, top, left, back, bottom, right) if len(shape) == 3 else (top, left, bottom, right)
        )

    body, organ, bone = part(6, 6, 90, 122, -99, 99), part(34, 24, 62, 46), part(40, 50, 60, 66)
    neighbour = part(12, 16, 36, 84, -9, 29)
    return np.select([organ | neighbour, bone, body], [40, 900, -90], -1000) + rng.normal(0, 12, shape), organ


@pytest.mark.parametrize(
    ("shape", "bounds"),
    [(SHAPE, AROUND), ((20, *SHAPE), (1, 31, 20, 19, 66, 52)), ((20, *SHAPE), (10, 31, 20, 11, 66, 52))],
    ids=["slice", "volume", "one slice of a volume"],
)
def test_a_box_round_an_organ_does_not_flood_the_body(rng, shape, bounds):
    image, organ = abdomen(shape, rng)
    result = limner.active_contour(image, box(shape, bounds))
    assert result.mask[organ].mean() > 0.97
    assert not result.mask[..., ~box(SHAPE, AROUND)].any()
    assert (image[result.mask] > -20).mean() > 0.98 > 0.01 > (image[result.mask] > 200).mean()  # No fat, and no bone.
    assert result.notices == ()
    assert result.start[box(shape, bounds)].all()
    assert result.evidence[organ].mean() > 0 > result.evidence[~organ].mean()
    np.testing.assert_array_equal(result.history[-1].mask, result.mask)


@pytest.mark.parametrize(
    ("shape", "bounds", "least"),
    [
        (SHAPE, (48, 29, 56, 37), 0.9),
        ((20, *SHAPE), (7, 46, 31, 13, 54, 39), 0.9),
        ((20, *SHAPE), (10, 46, 31, 11, 54, 39), 0.7),
    ],
    ids=["slice", "volume", "one slice of a volume"],
)
def test_a_start_inside_an_organ_grows_to_it_and_no_further(iou, rng, shape, bounds, least):
    (scan, organ), start = abdomen(shape, rng), box(shape, bounds)
    muscle = (abs(scan) < 500) & ~dilate(organ, 4)  # It leaves only a rim of fat.
    image = np.where(muscle, rng.normal(40, 12, shape), np.where(organ | (abs(scan) > 500), scan, -30))
    result = limner.active_contour(image, start)
    assert iou(result.mask, organ) > least
    assert result.start[start].all()
    assert result.start.sum() < 6 * start.sum()  # It is the user's start, and not the box that was found.
    assert result.notices == ()


def test_the_organ_stays_when_it_is_added_as_an_example(iou, rng):
    (image, organ), start = abdomen(SHAPE, rng), box(SHAPE, AROUND)
    result = limner.active_contour(image, start, Prior().add(image, organ))
    assert iou(result.mask, organ) > 0.8
    assert result.history[-1].components == ("evidence", "brightness")


def test_a_box_round_a_dim_cell_leaves_its_bright_neighbours(disc, iou, rng):
    dim, bright = disc(9, 40, 40), disc(9, 40, 61) | disc(9, 62, 38) | disc(12, 75, 75)
    image = gaussian(0.2 * dim + bright, 1) + rng.normal(0, 0.02, dim.shape)
    assert iou(limner.active_contour(image, box(dim.shape, (28, 28, 54, 55))).mask, dim) > 0.85


@pytest.mark.parametrize("grain", [0, 1.5])
def test_a_start_that_touches_a_large_object_grows_to_it(disc, iou, rng, grain):
    rows, cols = np.indices((96, 96))
    for truth, corner in [(disc(36), (30, 40)), (disc(36), (4, 40)), (abs(rows - cols) < 6, (40, 40))]:
        image = truth + gaussian(rng.normal(0, 0.1, truth.shape), grain)
        assert iou(limner.active_contour(image, box(truth.shape, (*corner, *np.add(corner, 20)))).mask, truth) > 0.93


def test_a_region_that_differs_only_in_texture_is_found(disc, iou, rng):
    truth = disc(30, 44, 54)
    fine, coarse = (gaussian(rng.normal(size=truth.shape), width) for width in (0.5, 2))
    result = limner.active_contour(np.where(truth, fine / fine.std(), coarse / coarse.std()))
    assert iou(result.mask, truth) > 0.85
    assert result.notices == ()


def test_a_smooth_gap_is_followed_from_frame_to_frame(iou, rng):
    gap = box(SHAPE, (0, 34, 96, 94))
    image = rng.normal(size=SHAPE) * np.where(gap, 0.05, 1)
    assert iou(limner.active_contour(image, box(SHAPE, (36, 50, 60, 78))).mask, gap) > 0.9


def test_the_shading_of_the_ground_is_not_taken_for_the_object(disc, iou, rng):
    truth, (rows, cols) = disc(7, 30, 32), np.ogrid[-48:48, -48:48]
    image = 200 - np.hypot(rows, cols) ** 2 / 200 - 150 * truth + rng.normal(0, 0.2, truth.shape)
    assert iou(limner.active_contour(image).mask, truth) > 0.9
