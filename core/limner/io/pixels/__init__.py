"""From the samples that a file stores to pixel values: colour, orientation, rescaling and display limits."""
