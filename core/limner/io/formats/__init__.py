"""A reader for each format; and `identify`, which tells them apart without importing a decoder."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass

from limner.arrays import InputError

HEAD_BYTES = 4096


@dataclass(frozen=True)
class Format:
    """A format's name, and the packages that reading it will import."""

    name: str
    packages: tuple[str, ...]


_NIFTI = rb".{344}n\+1\0|.{4}n\+2\0"
_READABLE = (
    (rb".{128}DICM|[\x02\x08]\0[\0-\x18]\0(?:UL|CS|UI|OB|.\0\0\0)", Format("DICOM", ("pydicom",))),
    (rb"\x89PNG", Format("PNG", ("imagecodecs",))),
    (rb"\xff\xd8\xff", Format("JPEG", ("imagecodecs",))),
    (rb"RIFF....WEBP", Format("WebP", ("imagecodecs",))),
    (rb"BM.{12}[\x0c-\x7c]\0\0\0", Format("BMP", ("imagecodecs",))),
    (rb"II[*+]\0(?!....CR\x02)|MM\0[*+]", Format("TIFF", ("imagecodecs", "tifffile"))),
    (rb"\x93NUMPY", Format("NumPy", ())),
    (_NIFTI, Format("NIfTI", ("nibabel",))),
)

_AS_PICTURE, _AS_TIFF, _AS_NIFTI = "Save it as PNG or TIFF", "Export it as OME-TIFF", "Save it as one .nii file"
_UNREADABLE = (
    (rb"GIF8[79]a", "a GIF image", _AS_PICTURE),
    (rb"....ftyp.{0,24}avi[fs]", "an AVIF image", _AS_PICTURE),
    (rb"....ftyp(?:hei.|hev.|mif1|msf1)", "a HEIC image", "Save it as JPEG or PNG"),
    (rb"....ftypcrx |II\*\0....CR|FUJIFILMCCD|IIRO|IIU\0", "a camera's raw file", _AS_PICTURE),
    (rb"....ftyp|RIFF....AVI |\x1aE\xdf\xa3", "a video", "Export its frames as PNG or TIFF"),
    (rb"%PDF", "a PDF document", "Export the picture as PNG or TIFF"),
    (rb"\0\0\0\x0cjP  |\xffO\xffQ", "a JPEG 2000 image", _AS_PICTURE),
    (rb"\0\0\0\x0cJXL |\xff\x0a", "a JPEG XL image", _AS_PICTURE),
    (rb"8BPS", "a Photoshop document", _AS_PICTURE),
    (rb"v/1\x01", "an OpenEXR image", "Save it as TIFF"),
    (rb"P[1-7]\s", "a Netpbm image", _AS_PICTURE),
    (rb"SIMPLE  =", "a FITS image", "Save it as TIFF"),
    (rb"ZISRAW", "a Zeiss CZI file", _AS_TIFF),
    (rb"\xda\xce\xbe\x0a", "a Nikon ND2 file", _AS_TIFF),
    (rb"p\0\0\0....\*", "a Leica LIF file", _AS_TIFF),
    (rb"\x89HDF", "an HDF5 file", _AS_TIFF),
    (rb"MATLAB ", "a MATLAB file", "Save the array as TIFF"),
    (rb".{208}MAP [ \0DA\x11]", "an MRC file", "Save it as TIFF"),
    (rb"NRRD", "an NRRD volume", _AS_NIFTI),
    (rb"\\\x01\0\0|\0\0\x01\\", "the header of an Analyze or NIfTI pair", _AS_NIFTI),
    (rb"PK\x03\x04", "a zip archive", "Unpack it and open the images inside"),
    (rb"\x1f\x8b", "a gzip archive with no NIfTI volume in it", "Unpack it"),
    (rb".{0,1000}<svg", "an SVG drawing", "Export it as PNG"),
    (rb"\s*<(?i:!doctype html|html)", "a web page", "Download the image itself"),
)


def identify(data: bytes) -> Format:
    """Tell a file's format from its content.

    Parameters
    ----------
    data : bytes
        The file, or at least its first 4 kB.

    Returns
    -------
    Format
        Its `name`, and the `packages` that reading it will import.

    Raises
    ------
    InputError
        If Limner cannot read the format. The message names it, and says what to convert it to.

    Examples
    --------
    >>> identify(b"\\x89PNG")
    Format(name='PNG', packages=('imagecodecs',))
    """
    head = bytes(data[:HEAD_BYTES])
    if not head:
        raise InputError("The file is empty.")
    if head.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            inner = zlib.decompressobj(wbits=31).decompress(head, 544)
            head = inner if re.match(_NIFTI, inner, re.DOTALL) else head
    for pattern, found in _READABLE:
        if re.match(pattern, head, re.DOTALL):
            holds_jpeg = found.name == "DICOM" and b"1.2.840.10008.1.2.4." in head
            return Format("DICOM", ("imagecodecs", "pydicom")) if holds_jpeg else found
    for pattern, name, advice in _UNREADABLE:
        if re.match(pattern, head, re.DOTALL):
            raise InputError(f"This is {name}, which Limner cannot read. {advice} first.")
    raise InputError("This is not an image that Limner reads: PNG, JPEG, WebP, BMP, TIFF, NIfTI, DICOM or .npy.")
