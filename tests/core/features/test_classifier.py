import numpy as np

from limner.features import classifier, filter_bank, train_classifier
from peers import scipy


def test_with_a_ridge_penalty_it_finds_scipy_s_minimum(rng, reference, monkeypatch):
    monkeypatch.setattr(classifier, "SPARSE_AFTER", 99)
    classes = np.repeat([0, 1, 2], [50, 100, 200])
    samples = rng.normal(size=(4, 350)) + rng.normal(size=(4, 3))[:, classes]

    def probabilities(flat):
        return scipy.special.softmax(flat[:12].reshape(3, 4) @ samples + flat[12:, None], 0)

    def loss(flat):
        surprise = -np.log(probabilities(flat)[classes, np.arange(350)])
        return (
            np.mean(np.bincount(classes, surprise) / np.bincount(classes)) + classifier.PENALTY * flat[:12] @ flat[:12]
        )

    expected = reference(lambda: probabilities(scipy.optimize.minimize(loss, np.zeros(15)).x))
    found = train_classifier(samples, classes, spread=np.ones(4)).probabilities(samples)
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_the_weight_goes_to_the_feature_that_tells(rng):
    classes = np.repeat([0, 1], 20)
    weights = abs(train_classifier(np.vstack([classes, rng.normal(size=(20, 40))]), classes).weights[0])
    assert weights[0] > 5 * weights[1:].sum()


def test_a_bank_and_its_samples_get_the_same_probabilities(rng):
    bank = filter_bank(rng.random((20, 30)))
    samples = bank.at(np.arange(600))
    model = train_classifier(samples, np.arange(600) // 200)
    np.testing.assert_allclose(model.probabilities(bank).reshape(3, -1), model.probabilities(samples), atol=1e-4)
