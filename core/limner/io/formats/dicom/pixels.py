"""The values of DICOM frames: decoded, and scaled to what they measure."""

import warnings
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.io.formats.dicom.frames import Frame
from limner.io.pixels.rescale import rescale
from limner.io.sources import explained

_TRANSFORMATION = "PixelValueTransformationSequence"


def decode_frame(frame: Frame) -> Array:
    """The values as ``rows, cols, samples``, grey or RGB, after any look-up table but before a slope."""
    from pydicom.pixels import apply_color_lut, apply_modality_lut, pixel_array

    dataset = frame.dataset
    with explained("DICOM", frame.file), warnings.catch_warnings(action="ignore"):
        if dataset.file_meta.TransferSyntaxUID.startswith("1.2.840.10008.1.2.4."):
            pixels = _decode_jpeg(dataset, frame.index)
        else:
            pixels = pixel_array(dataset, index=frame.index)
        if dataset.PhotometricInterpretation == "PALETTE COLOR" and dataset.get("Modality") != "SEG":
            pixels = apply_color_lut(pixels, dataset)[..., :3]
        elif dataset.get("ModalityLUTSequence"):
            pixels = apply_modality_lut(pixels.astype(np.int32), dataset)
        return pixels.reshape(dataset.Rows, dataset.Columns, -1)


def rescale_frames(planes: Array, frames: list[Frame]) -> Array:
    """The decoded `planes` of `frames` in their modality's unit, such as Hounsfield units or grays."""
    if frames[0].dataset.get("ModalityLUTSequence"):  # The table takes the place of a slope.
        return planes
    slopes = [frame.get("DoseGridScaling") or frame.get("RescaleSlope", _TRANSFORMATION, 1) for frame in frames]
    intercepts = [frame.get("RescaleIntercept", _TRANSFORMATION, 0) for frame in frames]
    return rescale(planes, *np.array([slopes, intercepts], float).reshape(2, -1, 1, 1, 1))


def own_window(frame: Frame) -> tuple[tuple[float, float], ...]:
    """The first of the display windows of `frame`, in its modality's unit. A damaged one does not spoil the image."""
    try:
        centre, width = (
            float(np.ravel(frame.get(f"Window{n}", "FrameVOILUTSequence"))[0]) for n in ("Center", "Width")
        )
    except (TypeError, ValueError, IndexError):
        return ()
    return ((centre - width / 2, centre + width / 2),)


def _decode_jpeg(dataset: Any, index: int) -> Array:
    """pydicom has no JPEG decoder that runs in a browser, so imagecodecs stands in."""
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
