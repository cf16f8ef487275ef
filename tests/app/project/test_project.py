"""The project's list of images: what is shared, adding and removing, channels, conditions, and format 2."""

import io
import json
import runpy
import zipfile
from dataclasses import fields, replace

import numpy as np
import pytest

import limner
from limner import InputError
from limner.objects import Classes, Correction
from limner.regions import Region
from limner.steps import drain
from limner.strokes import Stroke
from limner_app.cli import main
from limner_app.state.output import exports, project_file
from limner_app.state.project.conditions import guess_conditions
from limner_app.state.project.display import DisplaySettings
from limner_app.state.project.document import IMAGE, Document, File, Step
from limner_app.state.project.gates import FILTER, Gate
from limner_app.state.project.ownership import join, split
from limner_app.state.project.project import Entry, Project, project_from_json, project_to_json
from scans import dicom


def names(desk):
    return [entry.name for entry in desk.session.project.images]


def test_no_field_is_dropped_by_splitting_or_saving():
    """A new field of `Document`, `Step` or `Entry` needs a value here."""
    a, b, c, d, e, f = (File(name, name.encode()) for name in "abcdef")
    stroke = Stroke(1, 3, [(4, 5)])
    step = Step(
        parameters={"prior": 0.5},
        strokes=(stroke,),
        corrections={"": (Correction("delete", stroke),)},
        files={"marks": e, "colours": f},
        sources={"mask": "distance"},
        gates=(Gate(FILTER, "area"),),
    )
    document = Document(
        image=(a, b),
        workspace="seeds",
        truth=c,
        clean=d,
        sample="coins",
        steps={"seeds": step, IMAGE: Step({"width": 2, "time": 1}), "distance-2": Step()},
        classes=Classes().added("nucleus"),
        region=Region((1, 2), (8, 9)),
        name="field.tif",
        channels=("DAPI", "GFP"),
        display=DisplaySettings(projected=True),
        task="count",
    )
    pipeline, own = split(document)
    entry = Entry(own, "plate/drug", "10 µM", True, True)
    for full, plain in ((step, Step()), (document, Document((), "")), (entry, Entry(document))):
        unset = {each.name for each in fields(full) if getattr(full, each.name) == getattr(plain, each.name)}
        assert unset <= {"lent"}
    assert join(pipeline, own) == document
    assert (list(pipeline.files()), pipeline.region, pipeline.step(IMAGE).parameters) == ([f], None, {"time": 1})
    project, by_digest = Project(pipeline, (entry,), entry.id), {file.digest: file for file in document.files()}
    stored = json.loads(json.dumps(project_to_json(project)))
    assert project_from_json(stored, lambda named: by_digest[named["digest"]]) == project


def test_a_samples_settings_stay_with_it_and_the_users_go_on(desk, as_file, spots):
    desk.sample("camera")
    desk.set(published=True)
    desk.add(as_file("a.png", spots()[0]))
    assert names(desk) == ["a.png"] and not any(step.parameters for step in desk.session.document.steps.values())
    desk.do(desk.session.show, "distance")
    desk.set(min_size=450)
    desk.do(desk.viewer.corrector.correct, "delete", Stroke(1, 1, [(38, 64)]), "distance")
    desk.add(as_file("b.png", spots(1)[0]))
    assert names(desk) == ["a.png", "b.png"] and desk.viewer.report.figures["Objects"] == 1
    desk.add(as_file("a.png", spots()[0]))
    assert len(names(desk)) == 2 and desk.viewer.report.figures["Objects"] == 0
    desk.open(as_file("c.png", spots(2)[0]))
    assert names(desk) == ["c.png"] and desk.viewer.report.figures["Objects"] == 2


def test_undo_covers_adding_marking_and_removing_and_shows_the_image_that_it_changes(seeded, as_file, spots):
    session, images, states = seeded.session, seeded.bench.images, [seeded.session.project]
    for change in (
        lambda: images.add([as_file("b.png", spots(1)[0]), File("bad.png", b"\x89PNG"), as_file("c.png", spots(2)[0])]),
        lambda: images.review("reviewed"),
        lambda: images.remove([session.project.current, states[0].current]),
    ):
        seeded.do(change)
        states.append(session.project)
    assert names(seeded) == ["bad.png", "c.png"] and session.document.title == "c.png"
    seeded.do(images.remove, session.project.by_id)
    assert "at least one image" in seeded.told[-1]
    for state in states[-2::-1]:
        seeded.do(session.undo)
        assert session.project == state
    assert len(session.document.step("seeds").strokes) == 2


def test_the_keys_pass_over_an_image_that_cannot_be_read_and_mark_the_right_one(desk, as_file, spots):
    desk.open(*(File("1.png", b"\x89PNG") if n == 1 else as_file(f"{n}.png", spots(n)[0]) for n in range(5)))
    images = desk.bench.images
    desk.do(lambda: (images.step(1), images.review("excluded"), images.step(1), images.step(1), images.step(1)))
    assert desk.session.document.title == "4.png"
    assert [entry.name for entry in desk.session.project.images if entry.excluded] == ["2.png"]
    desk.do(images.open, desk.session.project.images[1].id)
    assert desk.told[-1].startswith("1.png") and desk.session.document.title == "4.png"


def test_series_stacks_and_masks_are_single_images(desk, as_file, spots):
    image, mask = spots()
    slices = [File(f"{n}.dcm", dicom(image.astype(np.int16), n)) for n in range(3)]
    labelled = [
        replace(as_file("a.png", each), folder=f"set/{name}") for name, each in (("images", image), ("masks", mask))
    ]
    desk.open(*slices, *labelled, workspace="distance")
    desk.do(desk.bench.images.add_stack, [as_file(f"z{n}.png", image) for n in range(4)])
    assert [(e.name, len(e.own.image), bool(e.own.truth)) for e in desk.session.project.images] == [
        ("0.dcm", 3, False),
        ("a.png", 1, True),
        ("z0.png", 4, False),
    ]
    assert desk.viewer.plan.scene.source.shape == (4, 60, 90)


def test_an_image_without_the_projects_time_point_takes_its_own(desk, as_file, spots):
    import tifffile

    tifffile.imwrite(stream := io.BytesIO(), np.stack([spots()[0]] * 3), imagej=True, metadata={"axes": "TYX"})
    desk.open(File("film.tif", stream.getvalue()), workspace="distance")
    desk.set(IMAGE, time=2)
    desk.add(as_file("still.png", spots(1)[0]))
    assert [result.outcome.whereabouts.get("time") for result in desk.results().values()] == [2, None]
    assert desk.viewer.report.figures["Objects"] == 2


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("e/control/a.tif e/control/b.tif e/drug/a.tif", "control control drug"),
        ("e/rep1/wt/a.tif e/rep2/wt/a.tif e/rep1/ko/a.tif", "wt wt ko"),
        ("e/0/a.tif e/10/a.tif", "0 10"),
        ("HeLa_0.5uM_01.tif HeLa_0.5uM_02.tif HeLa_10uM_01.tif HeLa_10uM_f2.tif", "0.5uM 0.5uM 10uM 10uM"),
        ("ctrl1.png ctrl2.png heat1.png heat2.png", "ctrl ctrl heat heat"),
        ("IMG_0001.jpg IMG_0002.jpg IMG_0003.jpg IMG_0004.jpg", ""),
        ("cat.png dog.png fox.png", ""),
    ],
)
def test_conditions_come_from_folders_or_names(paths, expected):
    places = tuple(path.rpartition("/")[::2] for path in paths.split())
    assert " ".join(guess_conditions(places)).strip() == expected


@pytest.fixture
def plate(desk, as_file, spots, tmp_path):
    """Two folders of two-channel fields, of which one lacks a file, on disk and picked for the desk."""
    files = []
    for seed, (folder, field) in enumerate([("control", "f1"), ("control", "f2"), ("drug", "f1"), ("drug", "f2")]):
        for channel, image in (("GFP", spots(seed)[0][::-1] // 2), ("DAPI", spots(seed)[0]))[: 2 - (seed == 3)]:
            files.append(replace(as_file(f"{field}_{channel}.png", image), folder=f"plate/{folder}"))
            (tmp_path / files[-1].folder).mkdir(parents=True, exist_ok=True)
            (tmp_path / files[-1].folder / files[-1].name).write_bytes(files[-1].data)
    desk.sample("nuclei")
    desk.add(*files)
    return desk


def test_a_pairing_waits_for_a_word_and_can_be_declined(plate):
    assert plate.session.document.sample and len(plate.bench.images.pairing.fields.images) == 4
    plate.do(plate.bench.images.settle, False)
    assert len(names(plate)) == 7 and plate.bench.images.pairing is None


def test_the_page_the_command_and_the_script_agree_on_merged_channels(plate, tmp_path, monkeypatch, spots):
    plate.do(plate.bench.images.settle, True)
    plate.set(channel="DAPI")
    plate.do(plate.viewer.corrector.correct, "delete", Stroke(1, 1, [(20, 25)]), "distance")
    plate.do(plate.bench.images.mark, [plate.session.project.images[1].id], condition="=vehicle")
    results = plate.results()
    assert [(name, result.condition) for name, result in results.items()] == [
        ("control-f1.png", "control"),
        ("control-f2.png", "=vehicle"),
        ("drug-f1.png", "drug"),
        ("drug-f2.png", "drug"),
    ]
    np.testing.assert_array_equal(results["drug-f1.png"].labels(), limner.find_objects(spots(2)[0]))
    assert len(results["control-f1.png"].table) == 1 and "channel DAPI" in results["drug-f2.png"].error
    made = plate.export_all(everything=True)
    plate.do(plate.bench.save_project)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plate.limner").write_bytes(plate.saved["plate.limner"])
    for out, given in (("own", []), ("given", ["plate"])):
        assert main(["run", "plate.limner", *given, "--out", out, "--jobs", "1"]) == 1
        assert {path.name: path.read_bytes() for path in (tmp_path / out).glob("[!.]*")} == made

    script = exports.script(plate.bench.full_plan())
    for file in (*script.files, File("run.py", script.text.encode())):
        (tmp_path / file.name).write_bytes(file.data)
    runpy.run_path("run.py")
    (labels,) = (tmp_path / "limner-results").glob("control-f1-*objects.png")
    assert labels.read_bytes() == made[labels.name]


def test_the_script_of_an_image_with_no_strokes_holds_what_the_others_teach(
    seeded, as_file, spots, tmp_path, monkeypatch
):
    seeded.set(unseeded=True)
    seeded.add(as_file("b.png", spots(1)[0]))
    seeded.results()
    script = exports.script(seeded.bench.full_plan())
    monkeypatch.chdir(tmp_path)
    for file in script.files:
        (tmp_path / file.name).write_bytes(file.data)
    exec(script.text, variables := {})
    np.testing.assert_array_equal(variables["labels"], seeded.output())


def test_the_command_teaches_new_files_from_the_projects_strokes(seeded, as_file, spots, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in (project_file.write_project(seeded.session.project), as_file("b.png", spots(1)[0])):
        (tmp_path / file.name).write_bytes(file.data)
    assert main(["run", "spots.limner", "b.png", "--out", "out", "--jobs", "1"]) == 0
    assert ((limner.read_labels("out/b-labels.png") == 1) != spots()[1]).mean() < 0.02


def test_a_project_of_many_images_reopens_whole_and_damage_is_refused(plate):
    plate.do(plate.bench.images.settle, True)
    plate.session.only_here = True
    plate.set(min_size=450)
    plate.do(plate.bench.images.review, "excluded")
    project = plate.session.project
    data = project_file.write_project(project).data
    plate.sample("coins")
    plate.add(File("plate.limner", data))
    assert plate.session.project == project_file.spelled_out(project)
    at = data.index(project.images[2].own.image[0].data) + 99
    with pytest.raises(InputError, match="damaged"):
        drain(project_file.read(File("", data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])))

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    good = members["limner.json"].decode()
    for old, new in (
        ('"excluded": true', '"excluded": "no"'),
        ('"min_size": 450', '"min_size": -1'),
        (project.current, ""),
    ):
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            for name, content in (members | {"limner.json": good.replace(old, new, 1)}).items():
                archive.writestr(name, content)
        with pytest.raises(InputError):
            project_file.read_project(stream.getvalue())


def test_the_page_is_busy_without_a_break_until_a_saved_project_has_opened(seeded, as_file, spots):
    bench = seeded.bench
    seeded.do(bench.save_project)
    saved = File(*seeded.saved.popitem())
    seeded.open(as_file("other.png", spots(1)[0]))
    open_when_idle = []
    bench.param.watch(lambda event: event.new.state == "running" or open_when_idle.append(names(seeded)), "status")
    seeded.add(saved)
    assert open_when_idle == [["spots.png"]]


def test_files_that_are_kept_elsewhere_are_read_only_when_needed(desk, as_file, spots):
    class Shelved:
        def __init__(self, data):
            self.size, self._data = len(data), data

        def __getitem__(self, part):
            return self._data[part]

        def __bytes__(self):
            read.append(self)
            return self._data

    read, files = [], [as_file(f"{n}.npy", spots(n)[0]) for n in range(30)]
    files = [File(file.name, Shelved(file.data), known=file.digest) for file in files]
    desk.do(lambda: (desk.bench.open(tuple(files)), setattr(desk.bench.study, "_busy", lambda: True)))
    desk.do(desk.bench.images.step, 1)
    desk.do(desk.session.draw, Stroke(1, 3, [(20, 25)]))
    assert read == [file.content for file in files[:2]]
