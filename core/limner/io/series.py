"""Which DICOM files belong together."""

import io
import warnings


def series_uid(data: bytes) -> str | None:
    """The Series Instance UID in the bytes of a DICOM file, or None if it has none that can be read."""
    import pydicom

    try:
        with warnings.catch_warnings(action="ignore"):
            header = pydicom.dcmread(io.BytesIO(data), force=True, specific_tags=["SeriesInstanceUID"])
            return str(header.SeriesInstanceUID) or None
    except Exception:  # Reading the file as an image will name the damage.
        return None
