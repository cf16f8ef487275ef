import numpy as np
import pytest

from limner import InputError
from limner.measure import measure_objects
from limner.regions import Region
from limner.strokes import Stroke, paint

CORNERS = [(4, 30), (50, 66), (-5, 70), (30, 40), (55, 5)]


@pytest.mark.parametrize("axis", [None, 0, 1, 2])
def test_a_polygon_keeps_its_pixels_and_lets_no_other_in(rng, axis):
    inside = paint((50, 60), [stroke := Stroke(1, 1, CORNERS, "polygon", None)]) > 0
    if axis is not None:
        inside, stroke = np.stack([inside] * 3, axis), Stroke(1, 1, CORNERS, "polygon", (axis, 1))
    region, image = Region.drawn(stroke, inside.shape), rng.normal(size=(*inside.shape, 2))
    mirrored = region.mirror(region.crop(np.where(inside[..., None], image, np.nan)))
    assert np.diff(mirrored, axis=-2 - (axis == 2)).std() == pytest.approx(2**0.5, rel=0.1)  # Noise, and no streaks.
    placed = region.place(mirrored, inside.shape, fill=np.nan)
    np.testing.assert_array_equal(placed, np.where(inside[..., None], image, np.nan))


@pytest.mark.parametrize("axis", [None, 1])
def test_a_rim_keeps_the_true_pixels_near_the_outline_unless_their_values_are_foreign(rng, axis):
    rows, cols = np.indices((40, 40))
    steps_out, stroke = rows + cols - 39, Stroke(1, 1, [(0, 0), (0, 39), (39, 0)], "polygon", axis and (axis, 0))
    steps_out = steps_out if axis is None else np.stack([steps_out] * 3, axis)
    region, image = Region.drawn(stroke, steps_out.shape), rng.random((*steps_out.shape, 2))
    image[0, 0], image[steps_out == 2, 1] = 0, 7
    image[steps_out == -5] = 1
    kept = (steps_out <= 5) & (steps_out != 2)  # Five steps along an axis are √13 pixels from the diagonal's own.
    np.testing.assert_array_equal(region.mirror(image, rim=4), np.where(kept[..., None], image, region.mirror(image)))


def test_boxes_on_two_planes_make_a_box_in_a_volume():
    first = Region.drawn(Stroke(1, 1, [(25, 8), (4, 99)], "box", (0, 3)), (20, 30, 40))
    assert first == Region((0, 4, 8), (20, 26, 40))
    second = Region.drawn(Stroke(1, 1, [(2, 10), (9, 19)], "box", (1, 12)), (20, 30, 40), first)
    assert (second.start, second.stop) == ((2, 4, 10), (10, 26, 20))
    assert (second.on_slice(0, 9), second.on_slice(0, 10)) == (Region((4, 10), (26, 20)), None)


@pytest.mark.parametrize("spacing", [None, (2, 0.5, 0.7), ((2, 0.3, 0.1), (0, 0.5, 0), (0, 0, 0.7))])
def test_a_placed_table_is_that_of_the_placed_objects(rng, spacing):
    region, objects = Region((2, 3, 5), (6, 9, 12)), rng.integers(0, 4, (4, 6, 7))
    table = region.place_table(measure_objects(objects, spacing=spacing, unit="mm"), spacing=spacing)
    expected = measure_objects(region.place(objects, (9, 12, 15)), spacing=spacing, unit="mm")
    for name, column in expected.columns.items():
        np.testing.assert_allclose(table[name], column, err_msg=name)


def test_a_region_that_cannot_be_is_refused():
    with pytest.raises(InputError, match="must lie on the image"):
        Region.drawn(Stroke(1, 1, [(-9, -9), (-2, -2)], "box"), (9, 9))
    with pytest.raises(InputError, match="does not fit"):
        Region((0, 0), (10, 4)).crop(np.zeros((9, 9)))
