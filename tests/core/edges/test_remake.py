import numpy as np
import pytest

from limner.edges import Basis, shipped_basis
from limner.edges.remake.__main__ import main
from limner.edges.remake.fitting import fit_gates, initial_gate
from limner.edges.remake.losses import contrast_loss
from limner.edges.remake.slopes import trace_passes
from limner.edges.remake.soap import Soap


def test_slopes_equal_finite_differences(rng):
    basis, noisy, target = shipped_basis(), rng.normal(0, 2, (13, 18)), rng.normal(size=(13, 18))
    gates = [initial_gate(rng, 8, 4, 1, 63, 8), initial_gate(rng, 6, 3, 2, 10, 16)]
    for gate in gates:
        gate.weights.update({name: value.astype(float) for name, value in gate.weights.items()})
    slopes = trace_passes(noisy, basis, gates)[1](target)
    for gate, slope in zip(gates, slopes, strict=True):
        for name, value in gate.weights.items():
            direction = rng.normal(size=value.shape)
            if name == "analysis":
                direction -= direction.mean(1, keepdims=True)
            losses = []
            for sign in (1, -1):
                gate.weights[name] = value + sign * 1e-8 * direction
                losses.append((trace_passes(noisy, basis, gates)[0] * target).sum())
            gate.weights[name] = value
            assert (slope[name] * direction).sum() == pytest.approx((losses[0] - losses[1]) / 2e-8, rel=1e-3), name


def test_the_contrast_loss_has_the_slope_it_reports_and_restores_faded_edges(picture, rng):
    clean, direction = picture[:40, :40] / 0.1, rng.normal(size=(40, 40))
    faded = 0.7 * clean + rng.normal(0, 0.01, clean.shape)
    ahead, behind = (contrast_loss(faded + sign * 1e-6 * direction, clean)[0] for sign in (1, -1))
    slope = contrast_loss(faded, clean)[1]
    assert (slope * direction).sum() == pytest.approx((ahead - behind) / 2e-6, rel=1e-4)
    assert (slope * clean).sum() < 0
    assert contrast_loss(clean + 5, clean)[0] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_soap_outruns_adam_in_a_narrow_slanted_valley(seed):
    rng = np.random.default_rng(seed)
    mixing = np.linalg.qr(rng.normal(size=(6, 6)))[0] * np.logspace(0, -2, 6)
    start, left = rng.normal(size=(6, 8)), []
    for shape in ((6, 8), (48,)):  # A vector keeps its axes, which is Adam.
        weights, direction = start.copy(), Soap(start.reshape(shape))
        for step in range(400):
            slope = mixing @ mixing.T @ weights
            weights -= 0.1 * (1 - step / 400) * direction(slope.reshape(shape)).reshape(6, 8)
        left.append(np.linalg.norm(weights))
    assert left[0] < 0.5 * left[1]


def test_fitting_lowers_the_error(picture, noisy, rng):
    clean, errors = (picture[8:48, 8:48] / 0.1).astype(np.float32), []
    for steps in (0, 30):
        gates = fit_gates(shipped_basis(), lambda: clean, steps, rng)
        errors.append(np.mean((trace_passes(noisy[8:48, 8:48] / 0.1, shipped_basis(), gates)[0] - clean) ** 2))
    assert errors[1] < 0.9 * errors[0]


def test_the_command_remakes_the_data_files_from_its_seed(noisy, tmp_path, monkeypatch):
    monkeypatch.setattr("limner.edges.remake.collages._VIEWS", 2)
    np.save(tmp_path / "photograph.npy", noisy)
    made = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        main([str(tmp_path / "photograph.npy"), "--out", str(folder), "--patches", "100", "--steps", "1"])
        made.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert made[0] == made[1]
    assert set(made[0]) == {"ica.basis", "dct.basis", "adaptive.gates"}
    assert Basis.from_bytes(made[0]["ica.basis"]).filters.shape == (63, 8, 8)
