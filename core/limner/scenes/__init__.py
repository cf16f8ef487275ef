"""Synthetic scenes with known answers, for experiments, samples and lessons."""
