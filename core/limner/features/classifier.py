"""Multinomial logistic regression on a filter bank, with a penalty that favours a few features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.features.bank import FeatureBank

PENALTY = 0.1  # On the weights of standardised features, against a mean loss in which every class counts alike.
SPARSE_AFTER, ROUNDS = 3, 9  # Newton steps: the first have a ridge penalty, and the rest approach the lasso.
KEPT = 0.05  # The least freedom that a feature keeps, where an average one has 1.


@dataclass(frozen=True, eq=False)
class Classifier:
    """A linear model of each class's log-odds.

    Attributes
    ----------
    weights : (classes, features) array
    offsets : (classes,) array
    """

    weights: Array
    offsets: Array

    def probabilities(self, features: FeatureBank | Array) -> Array:
        """Each class's probability, on the first axis, for a whole bank or for (features, samples) values."""
        weights, offsets = self.weights[1:] - self.weights[0], self.offsets[1:] - self.offsets[0]
        each = (
            features.combine if isinstance(features, FeatureBank) else lambda row: np.einsum("f,fn->n", row, features)
        )
        shape = features.shape if isinstance(features, FeatureBank) else features.shape[1:]
        scores = np.zeros((len(self.offsets), *shape), np.float32)
        for score, row, offset in zip(scores[1:], weights, offsets.tolist(), strict=True):
            score += each(row) + offset
        odds = np.exp(np.maximum(scores - scores.max(0), -50))
        return odds / odds.sum(0)


def train_classifier(samples: Array, classes: Array, *, spread: Array | None = None) -> Classifier:
    """Fit a classifier in which every class counts alike, however many samples it has.

    The penalty draws the weight to the few features that tell the classes apart best. Those carry over to other images
    better than a blend of many that happen to fit.

    Parameters
    ----------
    samples : (features, samples) array
        Usually from `FeatureBank.at`. A thousand or two are enough.
    classes : (samples,) integer array
        Numbered from 0, with none left out.
    spread : (features,) array, optional
        How much each feature varies over whole images. None is its standard deviation over `samples`.

    Returns
    -------
    Classifier

    Examples
    --------
    >>> classifier = train_classifier(np.array([[0.0, 1, 4, 5]]), np.array([0, 0, 1, 1]))
    >>> classifier.probabilities(np.array([[2.0, 3.0]])).argmax(0).tolist()
    [0, 1]
    """
    centre, counts = samples.mean(1, dtype=float), np.bincount(classes)
    spread = np.maximum(samples.std(1) if spread is None else spread, 1e-3)
    x = np.vstack([(samples - centre[:, None]) / spread[:, None], np.ones(len(classes))])
    share, wanted = 1 / (len(counts) * counts[classes]), classes == np.arange(len(counts))[:, None]
    model, penalty = Classifier(np.zeros((len(counts), len(x))), np.zeros(len(counts))), np.full(len(x), 2 * PENALTY)
    weights, penalty[-1] = model.weights, 1e-3
    for done in range(ROUNDS):
        if done >= SPARSE_AFTER:  # Reweighted least squares: a feature that is little used is penalised more.
            size = np.linalg.norm(weights[:, :-1], axis=0) + 1e-12
            penalty[:-1] = 2 * PENALTY / (size / size.mean() + KEPT)
        p = model.probabilities(x)
        gradient = np.einsum("cn,fn->cf", (p - wanted) * share, x) + penalty * weights
        # Twice the diagonal blocks of the Hessian bound it, so each class can take its own step.
        for row, row_gradient, variance in zip(weights, gradient, 2 * p * (1 - p) * share, strict=True):
            row -= np.linalg.solve(np.einsum("fn,gn->fg", x * variance, x) + np.diag(penalty), row_gradient)
    scaled = weights[:, :-1] / spread
    return Classifier(scaled, weights[:, -1] - scaled @ centre)
