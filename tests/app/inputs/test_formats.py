"""Slides, and Slicer's segmentations, in the app."""

import numpy as np
import pytest

import instruments
from limner import read_image
from limner.io import read_label_image, write_labels
from limner.objects import Classes, ObjectClass
from limner.strokes import Stroke
from limner_app.cli import main
from limner_app.state.editing import slides
from limner_app.state.output import exports
from limner_app.state.project.document import IMAGE, File


@pytest.fixture
def top(spots):
    return np.kron(spots(0)[0][:56, :88], np.ones((2, 2))).astype(np.uint8)


def facts(desk):
    return desk.viewer.plan.scene.source.facts


def test_strokes_and_a_typed_size_follow_a_slides_level_and_part(desk, top):
    desk.open(File("slide.tif", instruments.slide(top)), workspace="seeds")
    desk.do(slides.choose, desk.bench, resolution=2)
    desk.set(IMAGE, width=4.0)
    desk.do(desk.session.draw, Stroke(1, 1, [(10, 12)]))
    desk.do(desk.session.draw, Stroke(2, 1, [(2, 3), (2, 20)]))
    assert np.array_equal(facts(desk).data, top[::4, ::4]) and desk.output("objects")[10, 12]

    desk.do(slides.take_visible, desk.bench, [[-3.2, 20], [2, 24.1]])
    assert np.array_equal(facts(desk).data, top[:80, 8:96]) and desk.viewer.plan.scene.spacing == (1, 1)
    assert desk.session.document.step("seeds").strokes[0] == Stroke(1, 4, [(42, 42)])
    assert desk.output("objects")[42, 42] and not desk.output("objects")[75, 5]
    assert "region=(0, 8, 80, 96)" in exports.script(desk.viewer.plan).text

    desk.do(slides.choose, desk.bench, resolution=2, part=None)
    assert desk.session.document.step("seeds").strokes[0] == Stroke(1, 1, [(10, 12)])


def test_a_level_that_would_misplace_a_ground_truth_is_refused(desk, top, as_file):
    desk.open(File("slide.tif", instruments.slide(top)))
    desk.do(desk.bench.load, "truth", as_file("truth.png", top > 128))
    desk.do(slides.choose, desk.bench, resolution=1)
    assert facts(desk).level == 0 and "fit only this level" in f"{desk.told} {desk.bench.status.text}"


def test_a_segmentation_gives_and_takes_the_names_of_classes(desk):
    volume = np.zeros((6, 12, 14), np.uint8)
    volume[1:5, 3:9, 3:9] = 200
    desk.open(File("scan.nrrd", data := instruments.nrrd(volume, spacings=[1, 1, 2])), workspace="seeds")
    liver = ObjectClass(1, "liver", "#dd8265")
    desk.do(
        desk.bench.load,
        "truth",
        File("scan.seg.nrrd", write_labels(volume > 0, format="nrrd", classes=Classes([liver]))),
    )
    assert desk.session.document.classes[1] == liver
    desk.do(desk.session.draw, Stroke(1, 1, [(5, 5)], plane=(0, 3)))
    desk.do(desk.session.draw, Stroke(2, 1, [(0, 0), (0, 13)], plane=(0, 3)))
    mask = read_label_image(desk.export("labels.nrrd"), like=read_image(data))
    assert np.array_equal(mask.data, volume > 0) and mask.classes.named == (liver,)
    assert list(desk.saved) == ["scan-labels.seg.nrrd"]


def test_the_segments_of_loaded_seeds_are_classes_whatever_their_numbers(desk):
    image = np.repeat(np.array([[40, 200, 120]] * 12, np.uint8), 6, axis=1)
    seeds = np.zeros(image.shape, int)
    seeds[6, [2, 8, 14]] = 1, 2, 3
    names = Classes([ObjectClass(n, name, "#102030") for n, name in enumerate(["liver", "kidney", "Background"], 1)])
    desk.open(File("scan.nrrd", instruments.nrrd(image)), workspace="seeds")
    desk.do(desk.bench.load, "marks", File("seeds.seg.nrrd", write_labels(seeds, format="nrrd", classes=names)))
    found = desk.output("labels")[0, [0, 8, 17]].tolist()
    assert found == [1, 2, 0] and desk.session.document.classes[2].name == "kidney"


def test_a_header_and_its_voxels_open_as_one_image(desk):
    volume = np.arange(3 * 8 * 9, dtype=np.int16).reshape(3, 8, 9)
    head, voxels = instruments.detached(instruments.nrrd(volume), "scan.raw.gz")
    desk.open(File("scan.raw.gz", voxels), File("scan.nhdr", head))
    assert np.array_equal(facts(desk).data, volume) and desk.viewer.plan.scene.source.name == "scan"


def test_the_command_runs_on_every_format_and_takes_no_slides_part_for_the_others(desk, top, tmp_path):
    desk.open(File("slide.tif", instruments.slide(top)), workspace="distance")
    desk.set(published=True)
    desk.do(slides.choose, desk.bench, part="0,0,60,70")
    desk.do(desk.bench.save_project)
    (project := tmp_path / "p.limner").write_bytes(*desk.saved.values())
    (folder := tmp_path / "in").mkdir()
    files = {f"{name}.bin": make() for name, make in instruments.SAMPLES.items() if name != "CZI stack"}
    files["pair.nhdr"], files["pair.raw"] = instruments.detached(instruments.nrrd(top, encoding="raw"), "pair.raw")
    for name, data in files.items():
        (folder / name).write_bytes(data)
    assert not main(["run", str(project), str(folder), "--out", str(tmp_path / "out"), "--jobs", "1"])
    assert read_image(tmp_path / "out/pair-objects.png").shape == top.shape
    assert len(list((tmp_path / "out").glob("*-objects.[pnt]*"))) == len(files) - 1
