"""From an image to a graph: the values that are compared, the weights, and the lattice."""
