"""What the frame, or a box, says about the background."""

import numpy as np
import pytest

from limner import random_walker
from limner.scenes.seeded import blob
from limner.walker import Walker

ROWS, COLS = np.indices((120, 160))
SKY, DARK, RED = (120, 170, 230), (150, 60, 50), (200, 40, 40)


def painted(rng, *layers):
    image = np.zeros((120, 160, 3)) + SKY
    for where, colour in layers:
        image[where] = colour
    return np.clip(image + rng.normal(0, 3, image.shape), 0, 255).astype(np.uint8)


def strokes():
    seeds = np.zeros((120, 160), int)
    seeds[58:61, 68:92] = 1
    seeds[20:22, 20:140] = seeds[100:102, 20:140] = 2
    return seeds


def test_an_unmarked_horizon_does_not_join_an_object_of_a_near_colour(rng):
    body, horizon = np.hypot(ROWS - 60, COLS - 80) < 20, abs(ROWS - 60) < 8
    labels = random_walker(painted(rng, (horizon, DARK), (body, RED)), strokes(), channel_axis=-1).labels
    assert (labels[body] == 1).mean() > 0.98
    assert (labels[horizon & ~body] == 1).mean() < 0.05


@pytest.mark.parametrize("reach", [92, 150])
def test_an_object_of_its_seeds_colour_may_reach_the_frame(reach, rng, iou):
    body, seeds = (abs(ROWS - 60) < 20) & (COLS > 60), strokes()
    seeds[58:61, 68:reach] = 1
    assert iou(random_walker(painted(rng, (body, RED)), seeds, channel_axis=-1).labels, body) > 0.98


def test_a_mask_may_leave_out_the_whole_frame(rng, iou):
    body, mask = np.hypot(ROWS - 60, COLS - 80) < 20, np.hypot(ROWS - 60, COLS - 80) < 55
    assert iou(random_walker(painted(rng, (body, RED)), strokes(), channel_axis=-1, mask=mask).labels, body) > 0.98


def click(*places):
    seeds = np.zeros((120, 160), np.uint8)
    for label, row, col in places:
        seeds[np.hypot(ROWS - row, COLS - col) <= 2] = label
    return seeds


@pytest.fixture(params=["colour", "grey"])
def two_discs(request, rng):
    """A walker on two like discs that are joined by a neck, and each disc."""
    left, right = np.hypot(ROWS - 60, COLS - 55) < 25, np.hypot(ROWS - 60, COLS - 103) < 25
    image = painted(rng, (left | right, RED))
    return Walker(image[..., 2:] if request.param == "grey" else image, channel_axis=-1), left, right


def test_one_click_gives_an_object_and_a_second_kind_takes_away(two_discs, iou):
    walker, left, right = two_discs
    whole = walker.solve(click((1, 60, 55), (1, 60, 103)))
    assert whole.label_values.tolist() == [1, 2]
    assert iou(whole.labels, left | right) > 0.97
    assert iou(walker.solve(click((1, 60, 55), (2, 60, 103))).labels, left) > 0.9


def test_a_box_gives_the_object_within_it(two_discs, iou):
    walker, left, _ = two_discs
    assert iou(walker.solve(box(28, 22, 92, 81)).labels, left) > 0.9


def box(top, left, bottom, right):
    seeds = np.zeros((120, 160), np.uint8)
    seeds[top : bottom + 1, left : right + 1] = 2
    seeds[top + 1 : bottom, left + 1 : right] = 0
    return seeds


def test_a_box_gives_every_part_of_its_object_and_no_speck_beside_it(rng, iou):
    coat, legs = (abs(ROWS - 45) < 30) & (abs(COLS - 80) < 30), (abs(ROWS - 90) < 16) & (abs(COLS - 80) < 12)
    image = painted(rng, (coat, (250, 240, 40)), (legs, (90, 140, 190)), (np.hypot(ROWS - 95, COLS - 56) < 3, RED))
    labels = random_walker(image, box(12, 47, 109, 113), channel_axis=-1).labels
    assert iou(labels, coat | legs) > 0.98
    assert labels[95, 56] == 2


def test_a_box_along_the_frame_keeps_an_object_that_the_frame_cuts_off(rng, iou):
    head, coat = np.hypot(ROWS - 50, COLS - 80) < 22, (ROWS > 68) & (abs(COLS - 80) < 45)
    image = painted(rng, (coat, (30, 30, 30)), (head, RED))
    assert iou(random_walker(image, box(24, 31, 119, 129), channel_axis=-1).labels, head | coat) > 0.95


def test_clicks_add_to_a_box_even_on_its_line(two_discs, iou):
    walker, left, _ = two_discs
    seeds = box(28, 22, 92, 81)
    seeds[58:62, 79:83] = 1
    labels = walker.solve(seeds, boxed=True).labels
    assert iou(labels[:, :81], left[:, :81]) > 0.9


@pytest.mark.parametrize("gesture", ["click", "box"])
def test_one_slice_is_enough_in_a_volume(gesture, iou):
    scene, seeds = blob((32, 36, 40), 0.1, 1), np.zeros((32, 36, 40), int)
    if gesture == "click":
        seeds[16, 17:20, 19:22] = 1
    else:
        seeds[1:-1, 18, 1:-1] = 2
        seeds[2:-2, 18, 2:-2] = 0
    assert iou(random_walker(scene.image, seeds).labels, scene.truth) > 0.8


def test_the_background_need_not_be_label_2(rng, iou):
    body = np.hypot(ROWS - 60, COLS - 80) < 20
    swapped = np.choose(strokes(), [0, 2, 1])
    assert iou(random_walker(painted(rng, (body, RED)), swapped, channel_axis=-1).labels == 2, body) > 0.98
