"""One frame of a DICOM file. pydicom has no JPEG decoder that runs in a browser, so imagecodecs stands in."""

import warnings
from typing import Any

import numpy as np

from limner.arrays import Array


def decode_frame(dataset: Any, index: int) -> Array:
    """Stored values as ``rows, cols, samples``: grey, or RGB."""
    from pydicom.pixels import apply_color_lut, pixel_array

    if dataset.file_meta.TransferSyntaxUID.startswith("1.2.840.10008.1.2.4."):
        pixels = _decode_jpeg(dataset, index)
    else:
        with warnings.catch_warnings(action="ignore"):
            pixels = pixel_array(dataset, index=index)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)[..., :3]
    return pixels.reshape(dataset.Rows, dataset.Columns, -1)


def _decode_jpeg(dataset: Any, index: int) -> Array:
    import imagecodecs
    from pydicom import encaps, uid
    from pydicom.pixels import convert_color_space

    syntax, colours = dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation
    frame = encaps.get_frame(dataset.PixelData, index, number_of_frames=int(dataset.get("NumberOfFrames") or 1))
    if syntax in uid.JPEG2000TransferSyntaxes:
        pixels = imagecodecs.jpeg2k_decode(frame)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(frame)
    elif syntax in uid.JPEGTransferSyntaxes:
        # The data set names the colour space, so libjpeg is told to convert nothing.
        space = "RGB" if dataset.SamplesPerPixel == 3 else None
        pixels = imagecodecs.jpeg8_decode(frame, colorspace=space, outcolorspace=space)
    else:
        raise NotImplementedError(syntax.name)
    if colours in ("YBR_FULL", "YBR_FULL_422"):
        return convert_color_space(pixels, "YBR_FULL", "RGB")
    if dataset.PixelRepresentation == 1:  # JPEG has no sign: it is the top stored bit.
        spare = max(8 * pixels.itemsize - dataset.BitsStored, 0)
        return (pixels << spare).view(np.dtype(f"i{pixels.itemsize}")) >> spare
    return pixels
