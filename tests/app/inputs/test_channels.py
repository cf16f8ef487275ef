"""Each step's own channel, and the further steps of a method."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile

import limner
from limner import InputError
from limner.objects import Correction
from limner.strokes import Stroke
from limner_app.cli import main
from limner_app.state.editing import steps
from limner_app.state.engine.graph import Results
from limner_app.state.output import exports
from limner_app.state.pipeline.planning import plan, upgraded
from limner_app.state.project.document import ALL, IMAGE, File, from_json
from limner_app.state.workspaces import step_keys, step_title

ROWS, COLS = np.indices((96, 128))
NOISE = np.random.default_rng(0).normal(12, 2, (3, 96, 128))


def discs(radius, *centres):
    return np.any([np.hypot(ROWS - row, COLS - col) < radius for row, col in centres], 0)


NUCLEI = (NOISE[0] + 180 * discs(13, (30, 30), (30, 70), (70, 50))).astype(np.uint8)
SPOTS = (NOISE[1] + 200 * discs(3.5, (25, 25), (35, 35), (30, 70), (80, 110), (15, 110))).astype(np.uint8)
CYTOPLASM = (NOISE[2] + 90 * (discs(24, (30, 30), (30, 70), (70, 50)) & (NUCLEI < 100))).astype(np.uint8)


def field(name="field.ome.tif", **channels):
    stream, names = io.BytesIO(), {"axes": "CYX", "Channel": {"Name": [*channels]}}
    tifffile.imwrite(stream, np.stack([*channels.values()]), ome=True, photometric="minisblack", metadata=names)
    return File(name, stream.getvalue())


def offer(desk):
    planned = desk.viewer.plan
    return planned.workspace.controls()["channel"].offer(planned.scene)


def add(desk, how=steps.with_added):
    desk.do(desk.session.edit, how(desk.session.document, desk.session.key, desk.viewer.plan.scene.source))


@pytest.fixture
def assay(desk):
    desk.open(field(FISH=SPOTS, DAPI=NUCLEI), workspace="distance")
    return desk


def test_counting_takes_the_nuclear_stain_and_says_so(assay):
    np.testing.assert_array_equal(assay.output(), limner.find_objects(NUCLEI))
    assert offer(assay) == {"FISH": "FISH", "DAPI": None, "All channels": ALL}
    assert assay.viewer.base.pictures[0].array.shape == (96, 128, 2)


def test_fluorescence_saved_as_rgb_takes_one_colour_and_tissue_takes_all(desk, as_file):
    desk.open(as_file("merge.png", np.dstack([NUCLEI, CYTOPLASM, 0 * NUCLEI])), workspace="distance")
    assert desk.viewer.plan.scene.source.channel == 0
    desk.do(desk.session.show, "cells")
    assert offer(desk)["green"] is None
    desk.sample("tissue")
    assert desk.viewer.plan.scene.channel_axis == -1 and offer(desk)["All colours"] is None


def test_a_blend_of_stains_is_never_silent(assay):
    assay.set(channel=ALL)
    assert "blended" in assay.viewer.report.notices[0]
    assay.do(assay.session.show, "seeds")
    assert assay.viewer.plan.scene.channel_axis == -1  # The walker weighs each channel apart.


def test_the_first_images_default_holds_for_the_others_and_display_settings_compute_none_again(desk):
    odd = field("odd.ome.tif", a=NUCLEI, b=discs(30, (48, 64)) * CYTOPLASM)
    assert limner.io.default_channel(limner.read_image(odd.data)) == 0
    desk.open(field(a=CYTOPLASM, b=NUCLEI), odd, workspace="distance")
    before = desk.results()
    assert [result.outcome.whereabouts["channel"] for result in before.values()] == [2, 2]
    desk.do(desk.session.restyle, desk.session.document.display.with_channel("a uint8", limits=(0, 9)))
    assert all(result.outcome is before[name].outcome for name, result in desk.results().items())


def test_a_channel_is_found_by_name_and_a_missing_one_is_named(assay):
    assay.set(channel="FISH")
    document = assay.session.document
    assert plan(replace(document, image=(field(DAPI=NUCLEI, FISH=SPOTS),)), Results().value).scene.source.channel == 1
    lacking = plan(replace(document, image=(field(DAPI=NUCLEI, GFP=SPOTS),)), Results().value)
    assert "no channel called “FISH”" in str(lacking.problem)
    assert "GFP" in lacking.workspace.controls()["channel"].offer(lacking.scene)


def test_a_correction_stays_with_its_channel(assay):
    assay.do(assay.session.correct, Correction("delete", Stroke(1, 1, [(30, 70)])))
    for name, count in (("FISH", 5), ("DAPI", 2)):
        assay.set(channel=offer(assay)[name])
        assert assay.viewer.report.figures["Objects"] == count


@pytest.mark.parametrize("channel", [None, 0, 1])
def test_version_1_work_keeps_its_channel_and_its_corrections(assay, channel):
    file, frame = assay.session.document.image[0], "" if channel is None else f"channel={channel}"
    deletion = {"kind": "delete", "stroke": {"label": 1, "size": 1, "points": [[30, 70]]}}
    stored = {IMAGE: {"parameters": {"channel": channel}}, "distance": {"corrections": {frame: [deletion]}}}
    data = {"image": [{"name": file.name, "digest": "0"}], "workspace": "distance", "steps": stored}
    assay.do(assay.session.edit, upgraded(from_json(data, lambda _: file)))
    both = np.dstack([SPOTS, NUCLEI])
    found = limner.find_objects(both, channel_axis=-1, channel="all" if channel is None else channel)
    np.testing.assert_array_equal(assay.output() > 0, (found > 0) & (found != found[30, 70]))
    assert offer(assay)[{None: "All channels", 0: "FISH", 1: "DAPI"}[channel]] == assay.viewer.plan.workspace.channel


def test_a_denoised_channel_is_the_one_that_is_counted(assay):
    assay.do(assay.session.show, "edges")
    assay.set(channel="FISH")
    assay.do(assay.session.feed, "distance", "image")
    planned = assay.viewer.plan
    assert planned.scene.source.channel == 0 and not planned.workspace.applies("channel", planned.scene)
    assay.set("edges", channel=ALL)
    assert assay.viewer.plan.scene.source.channel == 1 and assay.viewer.report.figures["Objects"] == 3


def test_a_second_step_counts_spots_within_nuclei_in_the_page_a_script_and_the_command(assay, tmp_path, monkeypatch):
    add(assay, steps.counting_within)
    assay.do(assay.session.edit, steps.with_name(assay.session.document, "distance-2", "Spots"))
    assert (assay.viewer.plan.title, assay.viewer.plan.workspace.channel) == ("Spots", "FISH")
    nuclei, spots = limner.find_objects(NUCLEI), assay.output()
    assert sorted(assay.viewer.report.table["parent"]) == sorted(nuclei[[25, 35, 30], [25, 35, 70]])

    monkeypatch.chdir(tmp_path)
    Path("field.ome.tif").write_bytes(assay.session.document.image[0].data)
    exec(exports.script(assay.bench.full_plan()).text, variables := {})
    np.testing.assert_array_equal(variables["objects"], spots)

    assay.do(assay.bench.save_project)
    Path("a.limner").write_bytes(next(iter(assay.saved.values())))
    for out, options, expected in (("spots", [], spots), ("nuclei", ["--step", "distance"], nuclei)):
        assert main(["run", "a.limner", "field.ome.tif", "--out", out, "--jobs", "1", *options]) == 0
        np.testing.assert_array_equal(limner.read_labels(next(Path(out).rglob("*-objects.png"))), expected)


def test_steps_have_names_of_their_own_and_can_be_removed(assay):
    add(assay)
    assay.do(assay.session.feed, "cells", "mask")
    document = assay.session.document
    assert step_title(document, "distance-2") == "Distance 2"
    with pytest.raises(InputError, match="already"):
        steps.with_name(document, "distance", "distance 2")
    assay.do(assay.session.edit, steps.without_step(document, "distance-2"))
    assert "distance-2" not in step_keys(assay.session.document) and assay.output().max() == 3
    assay.do(assay.session.undo)
    assert assay.viewer.plan.feeds["mask"].key == "distance-2"


def test_the_assays_nuclei_are_in_the_second_channel(shared_data):
    for well in ("01-A-01", "12-A-12"):
        planes = [limner.read_image(shared_data / f"assays/Channel {n}-{well}-00.tif").data for n in (1, 2)]
        assert limner.io.default_channel(limner.io.Image(np.dstack(planes), channel_axis=-1)) == 1
