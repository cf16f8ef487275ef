"""The training phase: the ICA basis, how it is learned, and the sparse densities of its components."""
