import numpy as np
import pytest

from limner.networks.inputs import INPUTS
from limner.networks.unet import OUTPUTS, run_unet
from limner.steps import drain
from training.coverage import appearance, camera, shapes


@pytest.mark.parametrize("kind", shapes.KINDS)
def test_a_synthetic_field_is_brighter_on_its_labels(kind):
    rng = np.random.default_rng(0)
    objects = shapes.scatter(rng, 20, kind)
    signal = appearance.shade(rng, objects, 20, kind)
    np.testing.assert_array_equal(signal > 0, objects.labels > 0)
    assert np.median(objects.diameters[1:]) == pytest.approx(20, rel=0.3)
    for look in (appearance.grey, appearance.painted, appearance.stained, appearance.tumour):
        assert np.isfinite(camera.photograph(rng, look(rng, signal, objects, 20), objects, 20, 1, 1)).all()


def test_the_numpy_network_equals_the_trained_one():
    torch = pytest.importorskip("torch", reason="PyTorch is installed only to train")
    from training.coverage.model import UNet

    torch.manual_seed(0)
    network, inputs = UNet(), torch.randn(2, 32, 48, INPUTS)
    torch.nn.init.normal_(network.head.weight, std=0.1)
    network(inputs)  # This moves the statistics of the batch normalisation.
    weights = {name: value.astype(np.float32) for name, value in network.eval().weights().items()}
    found = drain(run_unet(weights, inputs.numpy(), OUTPUTS))
    np.testing.assert_allclose(np.moveaxis(found, 0, -1), network(inputs).detach().numpy(), atol=0.02)
