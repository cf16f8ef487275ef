import numpy as np
import pytest

from limner import InputError
from limner.strokes import Stroke, paint


@pytest.mark.parametrize("size", [1, 2, 5, 12])
def test_a_straight_stroke_covers_what_is_within_its_radius(size):
    rows, cols = np.indices((30, 40))
    expected = np.hypot(rows - 3, cols - np.clip(cols, -5, 25)) <= size / 2
    np.testing.assert_array_equal(paint((30, 40), [Stroke(7, size, [(3, -5), (3, 25)])]), 7 * expected)


def test_a_thin_stroke_has_no_gaps_and_hits_its_points():
    marks = paint((20, 50), [Stroke(1, 1, [(2, 1), (2, 1), (17, 46)])])
    assert marks[2, 1] == marks[17, 46] == 1
    assert (marks[:, 1:47].sum(0) == 1).all()


def test_later_strokes_cover_and_erase():
    below = np.full((9, 9), 300)
    marks = paint((9, 9), [Stroke(1, 1, [(4, 0), (4, 8)]), Stroke(0, 3, [(4, 4)])], over=below)
    assert marks[4].tolist() == [1, 1, 1, 0, 0, 0, 1, 1, 1]
    assert marks[0, 0] == 300
    assert (below == 300).all()


def test_boxes_and_ellipses_fill_between_their_corners():
    box, ellipse = (paint((50, 60), [Stroke(1, 9, [(44, 9), (5, 48)], tool)]) for tool in ("box", "ellipse"))
    assert box[5:45, 9:49].all()
    assert box.sum() == 1600
    assert ellipse.sum() == pytest.approx(np.pi * 400, rel=0.01)


def test_a_stroke_lands_on_its_slice_of_a_volume():
    assert np.argwhere(paint((4, 5, 6), [Stroke(1, 1, [(3, 5)], plane=(1, 2))])).tolist() == [[3, 2, 5]]


@pytest.mark.parametrize("tool", ["brush", "box", "ellipse"])
def test_a_stroke_outside_the_image_paints_nothing(tool):
    assert not paint((5, 5), [Stroke(1, 3, [(-20, -20), (-9, 3)], tool)]).any()


def test_bad_strokes_are_refused():
    with pytest.raises(InputError, match="label"):
        Stroke(256, 1, [(0, 0)])
    with pytest.raises(InputError, match="at least one point"):
        Stroke(1, 1, [])
    with pytest.raises(InputError, match="does not fit"):
        paint((4, 5, 6), [Stroke(1, 1, [(0, 0)], plane=(0, 4))])


def test_a_polygon_covers_its_line_and_what_that_winds_around(rng):
    rows, cols = np.indices((30, 40))
    for _ in range(20):
        corners = rng.integers(-8, 45, (rng.integers(3, 9), 2))
        angles = np.arctan2(corners[:, 0] - rows[..., None], corners[:, 1] - cols[..., None])
        turns = ((np.roll(angles, -1, -1) - angles + np.pi) % (2 * np.pi) - np.pi).sum(-1)
        line = paint((30, 40), [Stroke(1, 1, [*corners.tolist(), corners[0].tolist()])]) > 0
        covered = paint((30, 40), [Stroke(1, 9, corners.tolist(), "polygon")]) > 0
        # A pixel exactly on an edge has no winding number, and the line need not pass through a tie.
        edges = np.roll(corners, -1, 0) - corners
        crossed = (corners[:, 0] - rows[..., None]) * edges[:, 1] == (corners[:, 1] - cols[..., None]) * edges[:, 0]
        assert covered[line].all()
        sure = ~line & ~crossed.any(-1)
        np.testing.assert_array_equal(covered[sure], abs(turns[sure]) > np.pi)
