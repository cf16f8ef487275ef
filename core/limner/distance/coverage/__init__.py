"""Coverage, the probability that a pixel belongs to an object: from images, masks and localisations."""
