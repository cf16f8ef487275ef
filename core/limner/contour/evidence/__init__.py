"""Evidence without examples: an `enclosure` by the start, `saliency` in the whole image, and `texture`."""
