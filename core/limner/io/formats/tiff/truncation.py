"""Signs that a TIFF file has lost its end. tifffile would return the part that is there."""

import struct
from typing import Any

_DESCRIPTION, _COLOUR_MAP = 270, 320


def require_whole(tiff: Any, data: bytes) -> None:
    """Raise `EOFError` if pages are missing from `tiff`, or tags that give its pixels their meaning."""
    layout = tiff.tiff
    if not len(tiff.pages):
        raise EOFError
    (next_page,) = struct.unpack_from(layout.offsetformat, data, tiff.pages.next_page_offset)
    if next_page >= len(data):
        raise EOFError

    # tifffile drops a tag whose value lies past the end, so the first page's entries are read here.
    page = tiff.pages.first
    for number in range(struct.unpack_from(layout.tagnoformat, data, page.offset)[0]):
        entry = page.offset + layout.tagnosize + number * layout.tagsize
        code, _, count, value = struct.unpack_from(layout.tagheaderformat, data, entry)
        elsewhere = code in (_DESCRIPTION, _COLOUR_MAP) and count > len(value)
        if elsewhere and struct.unpack(layout.offsetformat, value)[0] + count > len(data):
            raise EOFError

    # ImageJ may write one page and let the other planes follow its pixels.
    planes = (tiff.imagej_metadata or {}).get("images", 1)
    if len(tiff.pages) == 1 and page.is_contiguous and page.offset < page.dataoffsets[0]:
        held = len(data) - page.dataoffsets[0]
        if page.nbytes + 16 < held < planes * page.nbytes:
            raise EOFError
