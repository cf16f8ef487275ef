"""The Enhanced solver: descent by convex `cuts`, with an edge-weighted `length`."""
