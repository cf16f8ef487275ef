"""The shipped weights. The page fetches them after start-up, or as soon as this package is imported."""
