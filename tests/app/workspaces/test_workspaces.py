"""What each workspace declares holds: its layers draw, its parameters act, and its script gives its result."""

import runpy
from dataclasses import replace

import numpy as np
import pytest

import limner
from limner.scenes.leaves import leaf_scene
from limner.steps import drain
from limner.strokes import Stroke
from limner_app.state.display.pictures import Look
from limner_app.state.editing.sweeps import sweep, sweepable
from limner_app.state.output import exports
from limner_app.state.pipeline.planning import plan
from limner_app.state.project.document import File
from limner_app.state.workspaces import WORKSPACES

VARIANTS = [
    *((key, {}) for key in WORKSPACES),
    *(("seeds", {"algorithm": name}) for name in ("cut", "paths", "eigenvectors")),
    ("seeds", {"published": True, "published_prior": 1}),
    ("seeds", {"published": True, "algorithm": "cut"}),
    ("seeds", {"walkers": 50, "weights": "reciprocal", "connectivity": 8}),
    *(("contour", {"mode": mode}) for mode in ("bhattacharyya", "misclassification")),
    ("contour", {"published": True}),
    *(("distance", {"published": True, "model": name, "split_cleaned": True}) for name in ("uniform", "kernel")),
    *(("distance", values | {"inside": True}) for values in ({}, {"given": True}, {"route": "threshold"})),
    *(("distance", {"rival": name}) for name in ("opening", "closing", "k-distance", "threshold", "fuzzy")),
    ("edges", {"published": True}),
    *(("edges", {"denoiser": name}) for name in ("dct", "nlm", "none")),
]


def run_script(desk, folder, monkeypatch):
    script = exports.script(desk.bench.full_plan())
    assert "limner_app" not in script.text
    for file in (*script.files, File("run.py", script.text.encode())):
        (folder / file.name).write_bytes(file.data)
    monkeypatch.chdir(folder)
    return runpy.run_path("run.py")


def assert_script_agrees(desk, folder, monkeypatch):
    variables = run_script(desk, folder, monkeypatch)
    for name in exports.main_outputs(desk.viewer.plan):
        np.testing.assert_array_equal(variables[name], desk.output(name))


@pytest.mark.parametrize(("key", "values"), VARIANTS, ids=str)
def test_every_layer_draws_and_the_script_gives_the_result(key, values, seeded, as_file, spots, tmp_path, monkeypatch):
    seeded.do(seeded.bench.load, "truth", as_file("truth.png", spots()[1]))
    seeded.do(lambda: (seeded.session.show(key), seeded.session.set(key, **values), seeded.viewer.look(probe=(30, 45))))
    assert_script_agrees(seeded, tmp_path, monkeypatch)
    assert seeded.viewer.report.figures
    assert all(isinstance(text, str) for text in seeded.viewer.report.notices)
    for name in seeded.viewer.plan.recipe.drawing.layers:
        seeded.viewer.results.known.clear()  # So that it is drawn from previews too.
        seeded.do(lambda name=name: (seeded.viewer.param.update(layer=name), seeded.viewer.refresh()))
        assert seeded.viewer.status.state == "done", (name, seeded.viewer.status.text)
        assert seeded.viewer.result.render(Look(1, ((0, 255),))).shape == (60, 90)


@pytest.mark.parametrize("key", WORKSPACES)
def test_every_parameter_has_a_name_and_help(key):
    for name, parameter in WORKSPACES[key].declared().items():
        assert parameter.label != name
        assert parameter.doc.endswith(".")


@pytest.mark.parametrize(("key", "values"), VARIANTS, ids=str)
def test_every_offered_parameter_reaches_a_call(key, values, seeded, as_file, spots):
    seeded.do(seeded.bench.load, "truth", as_file("truth.png", spots()[1]))
    seeded.do(lambda: (seeded.session.show(key), seeded.session.set(key, **values), seeded.viewer.look(probe=(30, 45))))
    before = seeded.viewer.plan
    for name, control in before.workspace.controls().items():
        if before.workspace.applies(name, before.scene):
            declared, value = before.workspace.param[name], getattr(before.workspace, name)
            offer = control.offer and control.offer(before.scene)
            if control.kind == "choice":
                offer = (offer or declared.names).values()
            other = next(x for x in reversed([*(offer or getattr(declared, "bounds", (False, True)))]) if x != value)
            document = before.document.with_entries(key, "parameters", {name: other})
            assert plan(document, seeded.viewer.results.value, seeded.viewer.focus).nodes() != before.nodes(), name


def test_the_defaults_are_those_of_the_promised_functions(desk, as_file, spots):
    image = spots()[0]
    desk.open(as_file("spots.png", image), workspace="distance")
    np.testing.assert_array_equal(desk.output(), limner.find_objects(image))
    desk.do(desk.session.show, "edges")
    np.testing.assert_array_equal(desk.output(), limner.detect_edges(image).edges)
    desk.do(desk.session.show, "contour")
    np.testing.assert_array_equal(desk.output(), limner.active_contour(image).mask)


def test_a_chain_runs_and_has_a_script(seeded, tmp_path, monkeypatch):
    seeded.set("image", noise="gaussian", level=0.15)
    seeded.do(seeded.session.show, "edges")
    for target, role in (("seeds", "image"), ("contour", "mask"), ("distance", "mask")):
        seeded.do(seeded.session.feed, target, role)
    assert seeded.output()[20, 25] > 0
    assert_script_agrees(seeded, tmp_path, monkeypatch)
    text = (tmp_path / "run.py").read_text()
    assert (
        text.index("remove_noise") < text.index("Walker") < text.index("active_contour") < text.index("split_coverage")
    )


def test_feeding_back_breaks_the_circle(seeded):
    seeded.do(seeded.session.feed, "contour", "mask")
    seeded.do(seeded.session.feed, "distance", "mask")
    seeded.do(seeded.session.feed, "contour", "mask")
    assert seeded.session.document.step("contour").sources == {"mask": "distance"}
    assert not seeded.session.document.step("distance").sources
    assert seeded.output().any()


def test_a_hostile_file_name_stays_text_in_the_script(desk, as_file, spots, tmp_path, monkeypatch):
    desk.open(as_file("='); raise SystemExit #\n<b>.png", spots()[0]), workspace="distance")
    assert_script_agrees(desk, tmp_path, monkeypatch)
    assert desk.export("metrics.csv").decode().splitlines()[1].startswith("\"'=")


def test_the_prior_slider_keeps_the_walkers_set_up(seeded, spots):
    def walkers():
        return [value for node, value in seeded.viewer.results.known.items() if node.name == "walker"]

    (before,) = walkers()
    for prior in (4.0, 0):
        seeded.set(prior=prior)
        expected = limner.random_walker(
            spots()[0], seeded.viewer.results.value(seeded.viewer.plan.scene.marks), prior=prior
        )
        np.testing.assert_allclose(seeded.output("probability_1"), expected.probabilities[0], atol=2e-3)
        assert walkers() == [before]


def test_a_canny_slider_does_not_denoise_again(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="edges")
    denoised, edges = desk.output("denoised"), desk.output("edges")
    desk.set(high=400)
    assert desk.output("denoised") is denoised
    assert desk.output("edges").sum() < edges.sum()


def test_one_object_outlined_with_seeds_teaches_the_contour_to_find_the_other(seeded, spots):
    seeded.set(prior=0)
    seeded.do(seeded.session.feed, "contour", "mask")
    seeded.do(seeded.bench.act, "Add the input as example")
    seeded.do(seeded.session.detach, "mask")
    assert (seeded.output() != spots()[1]).mean() < 0.02
    seeded.do(seeded.bench.act, "Remove spots")
    assert "prior" not in seeded.session.document.step("contour").files


def test_examples_are_added_from_files_and_outlive_the_image(desk, as_file):
    scenes = [leaf_scene(seed, size=64, season=0.5) for seed in range(3)]
    desk.open(as_file("first.png", scenes[2].image), workspace="contour")
    files = [as_file(f"{n}.png", scenes[n].image) for n in (0, 1)] + [as_file("0_mask.png", scenes[0].mask)]
    desk.do(desk.bench.act, "Add files…", tuple(files))
    assert desk.told[-1].startswith("1.png has no partner")
    desk.do(desk.bench.act, "Add files…", (*files, as_file("mask-1.png", scenes[1].mask)))
    desk.add(as_file("second.png", scenes[2].image))
    assert [action.item for action in desk.viewer.plan.recipe.actions if action.item] == ["0", "1"]
    assert (desk.output() != scenes[2].mask).mean() < 0.02


def test_a_samples_prior_does_not_follow_to_the_users_image(desk, as_file, spots):
    desk.sample("summer-leaf")
    desk.open(as_file("spots.png", spots()[0]))
    assert not desk.session.document.step("contour").files


def test_a_volume_takes_strokes_on_any_axis_and_flat_methods_take_the_slice(desk, as_file, tmp_path, monkeypatch):
    ball = np.linalg.norm(np.indices((20, 30, 40)).T - (10, 15, 20), axis=-1).T < 8
    desk.open(as_file("ball.npy", 100.0 * ball + np.random.default_rng(0).normal(0, 5, ball.shape)))
    desk.do(desk.session.draw, Stroke(1, 3, [(10, 20)], plane=(1, 15)))
    desk.do(desk.session.draw, Stroke(2, 1, [(1, 1), (1, 28), (18, 28)], plane=(2, 3)))
    assert ((desk.output() == 1) != ball).mean() < 0.01
    solved = desk.output()
    desk.do(desk.session.go_to, axis=2, slice=22)
    assert desk.output() is solved
    np.testing.assert_array_equal(desk.viewer.result.pictures[0].array == 1, solved[:, :, 22] == 1)
    desk.do(desk.session.feed, "contour", "mask")
    assert (desk.output() != ball).mean() < 0.005
    assert_script_agrees(desk, tmp_path, monkeypatch)
    desk.do(desk.session.show, "edges")
    assert desk.output().shape[:2] == ball.shape[:2]
    assert_script_agrees(desk, tmp_path, monkeypatch)


def test_typed_spacing_reaches_the_table_and_the_distances(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    areas, distances = desk.viewer.report.table["area"], desk.output("distance")
    desk.set("image", width=0.5, unit="µm")
    np.testing.assert_allclose(desk.viewer.report.table["area (µm²)"], areas / 4)
    np.testing.assert_allclose(desk.output("distance"), distances / 2, atol=1e-4)


def test_localisations_give_distances_in_nanometres(desk, as_file, spots, tmp_path, monkeypatch):
    desk.open(as_file("spots.png", spots()[0]))
    rows = "".join(f"{x};{y}\n" for y in (0, 1000) for x in range(0, 2000, 10))
    desk.open(File("storm.csv", f"X [nm];Y [nm]\n{rows}".encode()))
    desk.set("image", pixel_size=20.0)
    assert desk.output("distance").max() == pytest.approx(500, abs=20)
    assert_script_agrees(desk, tmp_path, monkeypatch)


def test_a_sweep_scores_each_value(seeded, as_file, spots):
    seeded.do(seeded.bench.load, "truth", as_file("truth.png", spots()[1]))
    seeded.do(seeded.session.show, "distance")
    assert sweepable(seeded.viewer.plan)["Smallest object"] == "min_size"
    swept = drain(sweep(seeded.session.document, "min_size", seeded.viewer.focus, seeded.bench.results()))
    assert swept.table["Objects"].tolist() == [
        sum(area >= v for area in seeded.viewer.report.table["area"]) for v in swept.values
    ]
    assert swept.describes(
        replace(swept.plan, document=seeded.session.document.with_entries("distance", "parameters", {"min_size": 3}))
    )
    assert not swept.describes(
        replace(swept.plan, document=seeded.session.document.with_entries("distance", "parameters", {"split": 0.1}))
    )
