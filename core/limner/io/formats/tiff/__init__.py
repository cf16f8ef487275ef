"""TIFF: its `stacks` and pyramids, their `calibration`, and signs of `truncation`."""
