"""Evidence of what pixels look like, for every method: normalised channels, a filter bank and a classifier."""

from limner.features.bank import Feature, FeatureBank, filter_bank
from limner.features.classifier import Classifier, train_classifier
from limner.features.normalisation import normalise, robust_range
from limner.features.stains import separate_stains

__all__ = [
    "Classifier",
    "Feature",
    "FeatureBank",
    "filter_bank",
    "normalise",
    "robust_range",
    "separate_stains",
    "train_classifier",
]
