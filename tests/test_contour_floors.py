"""Floors under the active contour's headline scores."""

from benchmarks.accuracy.contour import data_sets, dice_from_boxes, drawn_boxes, f_measure


def test_synthetic_sets():
    assert f_measure(data_sets(None)["leaves"], 0) > 0.99
    assert f_measure(data_sets(None)["textures"], 0) > 0.94
    assert f_measure(data_sets(None)["textures"], 0, taught=False) > 0.9


def test_aeroplanes_need_the_prior_and_its_eigen_distributions(shared_data):
    aeroplanes = data_sets(shared_data)["aeroplanes"]
    full = f_measure(aeroplanes, 1)
    assert full > 0.79
    assert f_measure(aeroplanes, 1, k=0) < full - 0.01
    assert f_measure(aeroplanes, 1, prior_weight=0) < full - 0.1


def test_no_box_round_an_organ_floods_a_slice_of_the_ct(shared_data):
    dice = dice_from_boxes(drawn_boxes(shared_data)["organs in CT, slices"])
    assert min(dice) > 0.6
    assert sum(dice) / len(dice) > 0.86


def test_a_dab_inside_an_organ_seldom_floods_a_slice_of_the_ct(shared_data):
    dice = dice_from_boxes(drawn_boxes(shared_data)["organs in CT, slices, from a dab inside"])
    assert sum(dice) / len(dice) > 0.7
