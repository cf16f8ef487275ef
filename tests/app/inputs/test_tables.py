"""Tables of localisations in the page's state: what is asked for, and the coordinates of what comes out."""

import csv
import gzip
import io

import nibabel
import numpy as np
import pytest
import tifffile

from limner_app.state.editing.viewing.display import Display
from limner_app.state.engine.source import ImageSettings
from limner_app.state.output import exports
from limner_app.state.output.project_file import write_project
from limner_app.state.project.document import IMAGE, File

BLOCK = np.mgrid[-3:4, -3:4, -3:4].reshape(3, -1).T * 10


def table(header, rows):
    return File("t.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode())


def asked(desk):
    settings = ImageSettings.of(desk.session.document.step(IMAGE).parameters)
    return {name for name in settings.controls() if settings.applies(name, desk.viewer.plan.scene.source)}


def centroids(desk):
    rows = csv.DictReader(io.StringIO(desk.export("table.csv").decode("utf-8-sig")))
    return [[float(value) for name, value in row.items() if name.startswith("centroid")] for row in rows]


@pytest.mark.parametrize("use_z", [False, True])
def test_tables_maps_and_the_read_out_are_in_the_tables_coordinates(desk, use_z):
    display, centre = Display(desk.viewer), (1005, 2005, -305)
    desk.open(table("x,y,z", BLOCK + centre))
    desk.set(IMAGE, pixel_size=10, use_z=use_z, unit="µm", width=3)  # A batch may bring the last two from an image.
    desk.set(published=True)
    expected = centre[: 2 + use_z]
    np.testing.assert_allclose(centroids(desk), [expected[::-1]])
    assert display.read(7, 7).startswith("x 1005, y 2005, z -305 nm" if use_z else "x 1005, y 2005 nm")
    for key in ("distance.tiff", "objects.tiff"):
        tags = tifffile.TiffFile(io.BytesIO(desk.export(key))).imagej_metadata
        assert [(7.5 - tags[f"{axis}origin"]) * 10 for axis in "xy"] == [1005, 2005]
        assert not use_z or (7 - tags["zorigin"]) * 10 == -305
    if use_z:
        volume = nibabel.Nifti1Image.from_bytes(gzip.decompress(desk.export("objects.nifti")))
        np.testing.assert_allclose(volume.affine @ (7, 7, 7, 1), (-1.005, -2.005, -0.305, 1), rtol=1e-5)


@pytest.mark.parametrize("header", ["x [px],y [px],z [nm]", "x,y,lpx"])
def test_a_table_in_camera_pixels_opens_and_asks_for_their_size(desk, header):
    desk.open(table(header, BLOCK / 130 + 10))
    assert desk.viewer.plan.unread and "camera's pixel size" in desk.viewer.status.text
    assert "camera_pixel" in asked(desk) and not exports.exports(desk.viewer.plan)
    desk.open(write_project(desk.session.document))
    desk.set(IMAGE, camera_pixel=130, pixel_size=20)
    desk.set(published=True)
    np.testing.assert_allclose(centroids(desk), [[1300, 1300]], atol=10)


def test_a_doubtful_decimal_mark_and_a_missing_unit_can_be_given(desk):
    desk.open(File("t.csv", b"x;y\n6.390;2.355\n998;10.238"))
    assert desk.viewer.plan.unread and {"decimal", "table_unit"} <= asked(desk)
    desk.set(IMAGE, decimal=",", pixel_size=100)
    source = desk.viewer.plan.scene.source
    assert source.origin == (1900, 500) and "x in nm, y in nm" in source.facts.notices[0]
    desk.set(IMAGE, table_unit="µm", pixel_size=100_000)
    source = desk.viewer.plan.scene.source
    assert source.origin == (1_900_000, 500_000) and not source.facts.notices


def test_channels_are_counted_one_at_a_time_on_one_grid(desk):
    rows = [("561", x + 505, y + 505) for x, y, z in BLOCK if z] + [("405/647", x + 5, y + 5) for x, y, _ in BLOCK]
    desk.open(table("Channel Name,X [nm],Y [nm]", rows))
    desk.set(IMAGE, pixel_size=10)
    desk.set(published=True)
    shape = desk.viewer.plan.scene.source.shape
    assert centroids(desk) == [[5, 5]] and list(desk.saved) == ["t-channel405_647-objects.csv"]
    desk.set(IMAGE, table_channel="561")
    assert centroids(desk) == [[505, 505]] and desk.viewer.plan.scene.source.shape == shape
    desk.set(IMAGE, table_channel=None)
    assert len(centroids(desk)) == 2 and "merged" in desk.viewer.plan.scene.source.facts.notices[0]
