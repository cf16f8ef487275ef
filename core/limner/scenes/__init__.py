"""Synthetic scenes with known answers, for experiments, samples and lessons."""

from limner.lazy import on_demand

__getattr__ = on_demand(__name__)
