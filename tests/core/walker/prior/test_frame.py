"""What the frame of a colour image says about its background."""

import numpy as np
import pytest

from limner import random_walker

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
