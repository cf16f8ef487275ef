"""The search for each pixel's nearest points (the paper's algorithm 1), which `nearest` leads."""
