"""DICOM files, built for the tests of the core and of the app."""

import io

import numpy as np
import pydicom
from pydicom import encaps, uid


def item(**tags):
    (dataset := pydicom.Dataset()).update(tags)
    return dataset


def dicom(pixels, height=0.0, syntax=None, encoded=None, **tags):
    """The bytes of a slice at `height`, with pixels of 0.5 × 0.25 mm. A tag that is None is left empty."""
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SeriesInstanceUID = uid.CTImageStorage, "1.2.3"
    dataset.set_pixel_data(pixels, tags.pop("PhotometricInterpretation", "MONOCHROME2"), 12)
    dataset.update({"PixelSpacing": [0.5, 0.25], "SliceThickness": 9, "ImagePositionPatient": [4, 5, height]})
    dataset.update({"ImageOrientationPatient": [1, 0, 0, 0, 1, 0]} | tags)
    if syntax:
        dataset.file_meta.TransferSyntaxUID, dataset.PixelData = syntax, encaps.encapsulate([bytes(encoded)])
        dataset["PixelData"].VR, dataset["PixelData"].is_undefined_length = "OB", True
    dataset.save_as(stream := io.BytesIO(), enforce_file_format=True)
    return stream.getvalue()


def tilted_ball(tilt=20):
    """The slices of a 30 mm ball at the origin, scanned at a `tilt` in degrees; and each voxel's place in LPS."""
    down = np.array([0, np.cos(np.radians(tilt)), -np.sin(np.radians(tilt))])
    places = np.moveaxis(np.indices((40, 36, 36)), 0, -1) @ [[0, 0, 1], down, [1, 0, 0]]
    places -= places.mean((0, 1, 2))
    tags = {"PixelSpacing": [1, 1], "ImageOrientationPatient": [1, 0, 0, *down.round(6)]}
    voxels = 1000 * (np.linalg.norm(places, axis=-1) <= 15).astype(np.int16)
    corners = places[:, 0, 0].round(4).tolist()
    return [dicom(plane, ImagePositionPatient=at, **tags) for plane, at in zip(voxels, corners, strict=True)], places
