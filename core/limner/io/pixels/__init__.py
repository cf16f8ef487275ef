"""From the samples that a file stores to pixel values: their `colour`, `orientation` and `rescale`."""
