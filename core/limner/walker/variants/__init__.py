"""What the slides set beside the walker: real walkers, the minimum cut, shortest paths and eigenvectors."""
