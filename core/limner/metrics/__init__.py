"""Scores of a result against a reference. Import from the modules, one family of scores to each."""

from limner.lazy import on_demand

__getattr__ = on_demand(__name__)
