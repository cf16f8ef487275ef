"""Typed values, settings that cannot be read, and what is compared, shown and asked."""

import io
import json

import numpy as np
import pydicom
import pytest
import tifffile

from limner import InputError
from limner_app.state.display.colours import label_colour
from limner_app.state.editing.viewing.comparison import OTHER
from limner_app.state.editing.viewing.display import Display
from limner_app.state.engine.settings import typed_number
from limner_app.state.output.project_file import read_project, recover, write_project
from limner_app.state.project.document import IMAGE, File


@pytest.mark.parametrize(
    ("text", "value"), [("0,65", 0.65), (" .5", 0.5), ("0,325", 0.325), ("1e-3", 1e-3), ("", None)]
)
def test_a_typed_number_takes_a_comma_or_a_point(text, value):
    assert typed_number(text, "Width") == value


@pytest.mark.parametrize("text", ["abc", "1,500", "1.2,3", "nan", "6 5", "0.65 mm"])
def test_anything_else_is_refused_by_the_fields_name(text):
    with pytest.raises(InputError, match=r"^Width"):
        typed_number(text, "Width")


def test_a_value_out_of_bounds_is_refused_in_plain_words(seeded):
    with pytest.raises(InputError, match=r"^Pixel width cannot be 0\. It is at least"):
        seeded.set(IMAGE, width=0.0)


@pytest.mark.parametrize("setting", [{"pixel_size": 0.16}, {"series": 3}, {"time": 2}], ids=str)
def test_work_with_a_setting_that_cannot_be_read_opens_and_can_be_mended(desk, as_file, spots, setting):
    if "pixel_size" in setting:
        desk.sample("filaments")
    else:
        desk.open(as_file("spots.png", np.dstack([spots(seed)[0] for seed in range(3)])), workspace="distance")
    broken = desk.session.document.with_entries(IMAGE, "parameters", setting)
    desk.sample("gap")
    desk.do(desk.bench.open_document, read_project(write_project(broken).data))
    assert desk.session.document.image == broken.image
    assert (desk.viewer.status.state, desk.viewer.plan.unread, desk.viewer.base) == ("failed", True, None)
    desk.set(IMAGE, **{name: None if name == "pixel_size" else 0 for name in setting})
    assert desk.output().any() and desk.viewer.base


def test_version_1_work_on_a_dicom_mosaic_still_opens(desk, spots):
    dataset, stream = pydicom.Dataset(), io.BytesIO()
    dataset.SOPClassUID, dataset.ImageType = pydicom.uid.MRImageStorage, ["ORIGINAL", "PRIMARY", "MOSAIC"]
    dataset.set_pixel_data(spots()[0], "MONOCHROME2", 8)
    dataset.save_as(stream, enforce_file_format=True)
    desk.open(File("mosaic.dcm", stream.getvalue()))
    assert "mosaic, with its slices" in desk.told[0] and not desk.session.document.image
    steps = {IMAGE: {"parameters": {"series": 0}}}
    stored = {"image": [{"name": "mosaic.dcm", "digest": "0"}], "workspace": "contour", "steps": steps}
    desk.do(desk.bench.open_project, recover({"version": 1, "document": json.dumps(stored)}, {"0": stream.getvalue()}))
    assert desk.output().shape == (60, 90) and "mosaic" in desk.viewer.report.notices[0]


def test_the_other_variant_is_compared_with_its_own_scores(desk):
    desk.sample("regions")
    enhanced = desk.viewer.report.figures
    desk.set(published=True)
    desk.do(desk.viewer.param.update, compare=OTHER)
    assert desk.viewer.compared and desk.viewer.report.pinned["Dice"] == enhanced["Dice"]
    desk.do(desk.session.reset)
    assert desk.viewer.plan.workspace.published


def test_a_pinned_map_shares_the_colour_scale(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    desk.do(desk.viewer.param.update, layer="Distance")
    before = desk.viewer.result.legend()
    desk.do(desk.viewer.pin)
    desk.set(inside=True)
    assert desk.viewer.compared.legend() == desk.viewer.result.legend() != before


def test_a_dim_channel_shows_beside_a_bright_one(desk, spots):
    display, file = Display(desk.viewer), io.BytesIO()
    channels = np.stack([spots()[0] * np.uint16(200), spots()[0][::-1]])
    tifffile.imwrite(file, channels, imagej=True, metadata={"axes": "CYX"})
    desk.open(File("two.tif", file.getvalue()))
    shown = desk.viewer.base.render(display.look(1)).view(np.uint8).reshape(60, 90, 4)
    assert shown[..., 1].max() == shown[..., 2].max() == 255


def test_every_label_has_a_colour_of_its_own():
    assert len({label_colour(label) for label in range(1, 256)}) == 255


@pytest.mark.parametrize("answer", ["Go on", "Save and go on"])
def test_unsaved_examples_are_not_replaced_without_a_question(desk, as_file, spots, answer):
    desk.open(as_file("spots.png", spots()[0]), workspace="contour")
    desk.do(desk.bench.act, "Add as example")
    taught = desk.session.document
    prior = taught.step("contour").files["prior"]
    desk.do(desk.bench.load, "prior", File("other.limner-prior", desk.do(desk.fetch, "samples/leaves.limner-prior")))
    desk.sample("gap")
    assert desk.session.document is taught
    assert [text.endswith("not saved.") for text in desk.told] == [True, True]
    desk.do(desk.answers[answer])
    assert desk.session.document.sample == "gap"
    assert desk.saved == ({} if answer == "Go on" else {prior.name: prior.data})
