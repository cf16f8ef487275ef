"""Numbered objects, by a watershed of the stochastic distance to the background (§6.4)."""
