"""Project files and share links."""

import base64
import json
import re
import zlib
from pathlib import Path

import numpy as np
import pytest

from limner import InputError, archive
from limner.objects import Correction
from limner.strokes import Stroke
from limner_app.state.output import project_file, sharing
from limner_app.state.pipeline.planning import plan, with_defaults
from limner_app.state.project.document import File, to_json

FIXTURES = Path(__file__).parents[1] / "fixtures"


def mutations(value, rng):
    """Copies of JSON data, each with one part dropped or replaced by something of another kind."""
    junk = [None, -1, 10**30, 0.5, float("nan"), "", "<b>", [], [[]], {}, {"a": 1}, True, "seeds"]
    yield junk[rng.integers(len(junk))]
    for key in value if isinstance(value, dict) else range(min(len(value), 2)) if isinstance(value, list) else ():
        without = value.copy()
        del without[key]
        yield without
        for changed in mutations(value[key], rng):
            copy = value.copy()
            copy[key] = changed
            yield copy


@pytest.fixture
def worked(seeded, as_file, spots):
    """A document with something of everything."""
    seeded.do(seeded.bench.load, "truth", as_file("truth.png", spots()[1]))
    seeded.set(beta=4.5, prior=0)
    seeded.set("image", width=0.25, unit="µm")
    seeded.do(seeded.session.feed, "contour", "mask")
    seeded.do(seeded.bench.act, "Add the input as example")
    seeded.do(seeded.session.detach, "mask")
    seeded.do(seeded.session.feed, "distance", "mask")
    seeded.do(seeded.session.correct, Correction("split", Stroke(1, 1, [(20, 64), (56, 64)])))
    return seeded


def test_a_project_reopens_to_the_same_result(worked):
    document, objects = worked.session.document, worked.output()
    worked.do(worked.bench.save_project)
    worked.sample("coins")
    worked.open(File("renamed.zip", worked.saved["spots.limner"]))
    assert with_defaults(worked.session.document) == with_defaults(document)
    np.testing.assert_array_equal(worked.output(), objects)


def test_a_version_1_project_opens_whole(desk):
    desk.open(File("version-1.limner", (FIXTURES / "version-1.limner").read_bytes()))
    document = desk.session.document
    assert [file.name for file in document.files()] == ["spots.png", "truth.png", "examples.limner-prior"]
    assert document.step("seeds").strokes[0] == Stroke(1, 3, [(18, 22), (22, 28)])
    assert document.step("seeds").parameters["beta"] == 4.5
    assert document.step("distance").sources == {"mask": "contour"}
    assert desk.viewer.report.figures["Dice"] > 0.95
    assert len(desk.viewer.report.table["area (µm²)"]) == 3


def test_a_damaged_or_newer_project_is_refused_and_the_work_stays(seeded):
    before, good = seeded.session.document, project_file.write_project(seeded.session.document).data
    for data, cause in ((good[:-300], "damaged"), (archive.pack("project", 3, {}, {}), "newer")):
        try:
            seeded.open(File("a.limner", data))
        except InputError as error:
            seeded.tell(str(error))
        assert re.match(f"a.limner: .*{cause}", seeded.told[-1])
    assert seeded.session.document is before


def test_no_change_to_a_projects_json_gets_past_without_a_clear_error(worked, rng):
    document = worked.session.document
    arrays = {file.digest: np.frombuffer(file.data, np.uint8) for file in document.files()}
    outcomes = []
    for meta in mutations(json.loads(json.dumps(to_json(document))), rng):
        try:
            plan(project_file.read_project(archive.pack("project", 1, meta, arrays)), worked.viewer.results.value)
            outcomes.append("opened")
        except InputError:
            outcomes.append("refused")
    assert outcomes.count("refused") > 50
    assert "opened" in outcomes


def test_a_saved_prior_is_opened_into_its_workspace(worked, as_file, spots):
    prior = worked.session.document.step("contour").files["prior"]
    worked.sample("regions")
    worked.open(prior)
    assert worked.session.key == "contour"
    assert worked.session.document.step("contour").files == {"prior": prior}


def test_a_link_carries_strokes_and_settings_but_no_file(desk, as_file):
    desk.sample("regions")
    desk.do(desk.session.draw, Stroke(3, 4, [(5, 5), (9, 40)]))
    desk.set(prior=0.3)
    shared = desk.session.document
    desk.do(desk.bench.load, "clean", as_file("secret.png", np.eye(256)))
    fragment, left_out = desk.do(sharing.write_fragment, desk.session.document, desk.bench.samples)
    assert left_out == ["secret.png"]
    assert b"secret" not in zlib.decompress(base64.urlsafe_b64decode(fragment.removeprefix(sharing.PREFIX) + "=="))
    document, lacks = desk.do(sharing.read_fragment, fragment, desk.bench.samples)
    assert document == shared and "lacks the sender's clean image" in lacks
    whole, _ = desk.do(sharing.write_fragment, shared, desk.bench.samples)
    assert desk.do(sharing.read_fragment, whole, desk.bench.samples) == (shared, "")


def test_the_users_own_image_is_never_shared(seeded):
    with pytest.raises(InputError, match="never carries your own image"):
        seeded.do(sharing.write_fragment, seeded.session.document, seeded.bench.samples)


def test_a_malformed_link_gives_a_message(desk, rng):
    def fragment(data):
        return sharing.PREFIX + base64.urlsafe_b64encode(zlib.compress(data)).decode()

    desk.sample("regions")
    good, _ = desk.do(sharing.write_fragment, desk.session.document, desk.bench.samples)
    for bad in (
        good[:-20],
        "#share=%%%",
        "#share=é",
        fragment(b"[" * 10**5),
        fragment(b" " * 10**8),
        fragment(b"\xff"),
    ):
        with pytest.raises(InputError, match="damaged"):
            desk.do(sharing.read_fragment, bad, desk.bench.samples)
    for data in mutations(json.loads(json.dumps(to_json(desk.session.document))), rng):
        try:
            document, _ = desk.do(sharing.read_fragment, fragment(json.dumps(data).encode()), desk.bench.samples)
        except InputError:
            continue
        assert document.image[0].name == "regions.png"
