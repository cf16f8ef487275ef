"""Other uses of the same graph: the minimum cut, shortest paths, eigenvectors, real walkers, and growing cells."""
