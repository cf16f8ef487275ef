"""From a raw image to a coverage: by the network (`learned`) or by a `threshold`, within the field of view."""
