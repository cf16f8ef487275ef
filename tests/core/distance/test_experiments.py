import numpy as np

from limner.distance import KERNELS, experiments


def by_method(table, column):
    return dict(zip(table["method"].tolist(), table[column].tolist(), strict=True))


def test_density_beats_the_plain_transform_under_noise():
    errors = by_method(experiments.accuracy(images=2, size=64), "MAE")
    assert errors["SDT, automatic"] < errors["EDT"] / 2
    errors = by_method(experiments.localisation(images=1, trials=2, size=128), "MAE")
    assert errors["SDT, automatic"] < errors["EDT"] / 2


def test_searches_report_their_settings():
    found = experiments.random_search(images=1, trials=2, size=32)
    assert np.isfinite(found["radius"][found["method"] == "searched"]).all()
    assert tuple(experiments.kernels(images=1, trials=1, size=24)["method"]) == KERNELS


def test_four_times_the_samples_halve_the_error():
    table = experiments.convergence(size=48, samples=64)
    sampled, bounded = (table["MAE"][table["method"] == name] for name in ("Monte Carlo", "bounds"))
    assert 1.6 < (sampled[0] / sampled[-1]) ** (1 / 3) < 2.5
    assert (np.diff(bounded) < 0).all()


def test_progress_rises_to_a_table_of_success_rates():
    fractions = [now.fraction for now in experiments.overlapping_discs.steps(pairs=2)]
    assert fractions == sorted(fractions)
    rates = by_method(experiments.overlapping_discs(pairs=6), "noise 0")
    assert 0 < rates["SDT, uniform"] <= 1
