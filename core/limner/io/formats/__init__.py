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
_MRC = rb".{12}(?:[\0-\x10e]\0\0\0|\0\0\0[\0-\x10e]).{192}MAP[ \0]"
_MGH = rb"\0\0\0\x01(?:\0...){4}\0\0\0[\0\x01\x03\x04\x0a]"
_ANALYZE = rb"\\\x01\0\0|\0\0\x01\\"
_GZIPPED = b"|".join((_NIFTI, _MRC, _MGH, _ANALYZE))
_READABLE = (  # A format with no signature at its start comes before those that its first numbers could pass for.
    (rb".{128}DICM", Format("DICOM", ("pydicom",))),
    (_MRC, Format("MRC", ("mrcfile",))),
    (rb"[\x02\x08]\0[\0-\x18]\0(?:UL|CS|UI|OB|.\0\0\0)", Format("DICOM", ("pydicom",))),
    (rb"\x89PNG", Format("PNG", ("imagecodecs",))),
    (rb"\xff\xd8\xff", Format("JPEG", ("imagecodecs",))),
    (rb"RIFF....WEBP", Format("WebP", ("imagecodecs",))),
    (rb"BM.{12}[\x0c-\x7c]\0\0\0", Format("BMP", ("imagecodecs",))),
    (rb"II[*+]\0(?!....CR\x02)|MM\0[*+]", Format("TIFF", ("imagecodecs", "tifffile"))),
    (rb"\x93NUMPY", Format("NumPy", ())),
    (_NIFTI, Format("NIfTI", ("nibabel",))),
    (_ANALYZE, Format("Analyze", ("nibabel",))),
    (_MGH, Format("MGH", ("nibabel",))),
    (rb"NRRD", Format("NRRD", ("nibabel", "nrrd"))),
    (rb"ZISRAWFILE", Format("CZI", ("czifile", "imagecodecs"))),
    (rb"p\0\0\0....\*", Format("LIF", ("liffile",))),
    (rb"\xda\xce\xbe\x0a", Format("ND2", ("nd2",))),
    (rb"\0\0\0\x0cjP  |\xffO\xffQ", Format("JPEG 2000", ("imagecodecs",))),
    (rb"\0\0\0\x0cJXL |\xff\x0a", Format("JPEG XL", ("imagecodecs",))),
)

_AS_PICTURE = "Save it as PNG or TIFF"
_UNREADABLE = (
    (rb"GIF8[79]a", "a GIF image", _AS_PICTURE),
    (rb"....ftyp.{0,24}avi[fs]", "an AVIF image", _AS_PICTURE),
    (rb"....ftyp(?:hei.|hev.|mif1|msf1)", "a HEIC image", "Save it as JPEG or PNG"),
    (rb"....ftypcrx |II\*\0....CR|FUJIFILMCCD|IIRO|IIU\0", "a camera's raw file", _AS_PICTURE),
    (rb"....ftyp|RIFF....AVI |\x1aE\xdf\xa3", "a video", "Export its frames as PNG or TIFF"),
    (rb"%PDF", "a PDF document", "Export the picture as PNG or TIFF"),
    (rb"8BPS", "a Photoshop document", _AS_PICTURE),
    (rb"v/1\x01", "an OpenEXR image", "Save it as TIFF"),
    (rb"P[1-7]\s", "a Netpbm image", _AS_PICTURE),
    (rb"SIMPLE  =", "a FITS image", "Save it as TIFF"),
    (rb"\x89HDF", "an HDF5 file", "Export it as OME-TIFF"),
    (rb"MATLAB ", "a MATLAB file", "Save the array as TIFF"),
    (rb"PK\x03\x04", "a zip archive", "Unpack it and open the images inside"),
    (rb"\x1f\x8b", "a gzip archive with no NIfTI, MGH or MRC volume in it", "Unpack it"),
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
            head = inner if re.match(_GZIPPED, inner, re.DOTALL) else head
    for pattern, found in _READABLE:
        if re.match(pattern, head, re.DOTALL):
            holds_jpeg = found.name == "DICOM" and b"1.2.840.10008.1.2.4." in head
            return Format("DICOM", ("imagecodecs", "pydicom")) if holds_jpeg else found
    for pattern, name, advice in _UNREADABLE:
        if re.match(pattern, head, re.DOTALL):
            raise InputError(f"This is {name}, which Limner cannot read. {advice} first.")
    names = ", ".join(sorted({found.name for _, found in _READABLE}, key=str.lower))
    raise InputError(f"This is not an image that Limner reads: {names}.")
