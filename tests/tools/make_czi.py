"""Write the CZI files in tests/core/io/fixtures with Zeiss's own library: ``pip install pylibCZIrw``, then run this."""

from pathlib import Path

import numpy as np
from pylibCZIrw import czi

FOLDER = Path(__file__).parents[1] / "core/io/fixtures"
COMPRESSIONS = (None, "zstd0:ExplicitLevel=2", "zstd1:ExplicitLevel=2;PreProcess=HiLoByteUnpack")


def stack():
    """2 scenes, 2 time points, 2 channels and 3 planes of 6 × 8 pixels, which count up in that order."""
    pixels = 50 * np.arange(2 * 2 * 2 * 3 * 6 * 8, dtype=np.uint16).reshape(2, 2, 2, 3, 6, 8)
    with czi.create_czi(str(FOLDER / "stack.czi"), exist_ok=True) as file:
        for s, t, c, z in np.ndindex(pixels.shape[:4]):
            file.write(pixels[s, t, c, z, ..., None], (100 * s, -20), {"T": t, "C": c, "Z": z}, COMPRESSIONS[z], s)
        shown = {
            c: czi.ChannelDisplaySettingsDataClass(True, czi.TintingMode.Color, czi.Rgb8Color(*colour), 0.2, 0.6)
            for c, colour in enumerate([(0, 0, 255), (0, 255, 0)])
        }
        names = {0: "DAPI", 1: "α-tubulin"}
        file.write_metadata("stack", names, scale_x=0.25e-6, scale_y=0.5e-6, scale_z=2e-6, display_settings=shown)


def mosaic():
    """A colour image of 14 × 22 pixels that count up, in six overlapping tiles."""
    pixels = (np.arange(14 * 22 * 3) % 251).astype(np.uint8).reshape(14, 22, 3)
    with czi.create_czi(str(FOLDER / "mosaic.czi"), exist_ok=True) as file:
        for row, col in np.ndindex(2, 3):
            bgr = pixels[6 * row : 6 * row + 8, 7 * col : 7 * col + 8, ::-1].copy()
            file.write(bgr, (7 * col - 3, 6 * row + 40), compression_options=COMPRESSIONS[col])
        file.write_metadata("mosaic", scale_x=0.5e-6, scale_y=0.5e-6)


if __name__ == "__main__":
    stack()
    mosaic()
