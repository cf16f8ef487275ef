import numpy as np
import pytest

from limner.edges import shipped_basis
from limner.edges.denoising.network import GRIDS, network_pass
from limner.networks import load_weights
from limner.steps import drain

torch = pytest.importorskip("torch", reason="PyTorch is needed only for training")

from training.edges.fitting import error_loss, fit  # noqa: E402
from training.edges.model import Network, initial_weights  # noqa: E402


def test_the_trained_model_is_the_one_that_runs(rng):
    noisy = rng.normal(0, 2, (120, 120)).astype(np.float32)
    estimate = noisy / 2
    expected = Network(dict(load_weights("denoiser")))(torch.tensor(estimate[None]), torch.tensor(noisy[None]))
    for index in range(len(GRIDS)):
        drain(network_pass(estimate, noisy, np.ones(1), index))
    inner = np.s_[45:-45, 45:-45]  # One wraps round at the border, and the other mirrors.
    np.testing.assert_allclose(estimate[inner], expected[0].detach().numpy()[inner], atol=1e-3)


def test_training_from_a_fresh_start_lowers_the_error(picture, rng):
    clean, network = (picture[:48, :48] / 0.1).astype(np.float32), Network(initial_weights(rng))
    noisy = clean + rng.standard_normal(clean.shape, np.float32)

    def error():
        return float(error_loss(network(*[torch.tensor(noisy[None])] * 2).detach(), torch.tensor(clean[None])))

    before = error()
    fit(network, shipped_basis(), lambda: (noisy, clean), 40, 0.05)
    assert error() < before
