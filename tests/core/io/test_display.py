"""How a file asks to be shown: its windows, modality and channel colours."""

import io

import nibabel
import numpy as np
import tifffile

from limner import read_image
from scans import dicom

STACK = np.arange(2 * 6 * 8, dtype=np.uint16).reshape(2, 6, 8)


def tiff(array, **options):
    tifffile.imwrite(stream := io.BytesIO(), array, **options)
    return read_image(stream.getvalue())


def test_imagej_gives_a_range_and_a_colour_for_each_channel():
    tables = [np.outer(tint, np.arange(256)).astype(np.uint8) for tint in ((0, 1, 0), (1, 0, 1))]
    image = tiff(STACK, imagej=True, metadata={"axes": "CYX", "Ranges": (1.0, 40.0, 50.0, 90.0), "LUTs": tables})
    assert (image.windows, image.channel_colours) == (((1, 40), (50, 90)), ("#00ff00", "#ff00ff"))


def test_the_range_of_imagej_is_calibrated_as_its_values_are():
    image = tiff(STACK[0], imagej=True, metadata={"min": 10, "max": 20, "cf": 0, "c0": -100, "c1": 2})
    assert image.windows == ((-80, -60),)


def test_ome_colours_are_signed_rgba():
    image = tiff(STACK, ome=True, metadata={"axes": "CYX", "Channel": {"Color": [-16776961, 65535]}})
    assert image.channel_colours == ("#ff0000", "#0000ff")


def test_a_nifti_window_counts_only_if_it_is_set():
    volume = nibabel.Nifti1Image(STACK, np.eye(4))
    assert read_image(volume.to_bytes()).windows == ()
    volume.header["cal_min"], volume.header["cal_max"] = -5, 60
    assert read_image(volume.to_bytes()).windows == ((-5, 60),)


def test_dicom_gives_its_first_window_and_its_modality():
    image = read_image(dicom(STACK[0], WindowCenter=[40, -600], WindowWidth=[400, 1500], Modality="CT"))
    assert (image.windows, image.modality) == (((-160, 240),), "CT")
    assert read_image(dicom(STACK[0])).windows == ()
