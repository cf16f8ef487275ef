"""The first stage of the edge-detection phase: sparse code shrinkage, and what Enhanced adds to it."""
