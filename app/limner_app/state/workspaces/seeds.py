"""The Seeds workspace: Grady's random walker, and the methods that it is compared with."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

import limner
from limner.arrays import Array
from limner.metrics.overlap import label_scores
from limner.objects import border_label, connected_objects
from limner_app.state.charts import Chart, Curve, histogram
from limner_app.state.colours import LABELS, label_colour
from limner_app.state.document import File
from limner_app.state.graph import Node, call, contents, view
from limner_app.state.pictures import Map, Regions
from limner_app.state.scene import Scene
from limner_app.state.settings import choice, slider, switch
from limner_app.state.workspace import Experiment, Layer, Output, Recipe, Stored, Workspace

_MOST_PROBABILITY_LAYERS = 12


def _read_colours(data: bytes) -> Any:
    return limner.walker.Appearance.from_bytes(data)


def _is_walker(settings: Any, _: Scene) -> bool:
    return settings.algorithm == "walker"


def _neighbourhoods(scene: Scene) -> dict[str, int | None]:
    first, *others = limner.walker.CONNECTIVITIES[scene.ndim]
    return {f"{first} neighbours": None} | {f"{count} neighbours": count for count in others}


class Seeds(Workspace):
    key, title, method = "seeds", "Seeds", "Random walker"
    tools = ("labels", "brush", "eraser")
    volumes = True
    marks, takes_mask = "seeds", "mask"
    stored: ClassVar = {
        "marks": Stored("Seeds"),
        "mask": Stored("Mask"),
        "colours": Stored("Colours", "appearance", _read_colours, offered=False),
    }
    experiments = (
        Experiment(
            "Weights and connectivity",
            "Mean Dice of the plain walker on 4 synthetic images and 4 volumes.",
            "limner.walker.experiments.weights_and_connectivity",
            {"size": 48, "volume_size": 16, "trials": 4},
            "connectivity",
            "dice",
            ("scene", "weights"),
        ),
    )

    prior = slider(
        "Colour prior",
        1.0,
        (0, 10),
        "Higher lets pixels join the label whose seeds they look like. At 0 only edges and nearness count.",
        step=0.1,
        when=_is_walker,
    )
    beta = slider(
        "Edge sensitivity β",
        None,
        (0.1, 10_000),
        "Higher stops the walker at fainter edges. Lower gives smoother outlines, nearer to midway between the seeds.",
        log=True,
        offer=lambda scene: (
            (0.3, 30) if scene.step.parameters.get("weights", "adaptive") == "adaptive" else (1, 10_000)
        ),
    )
    unseeded = switch(
        "Find similar objects too",
        False,
        "Also label objects that hold no seed but look like a seeded one.",
        when=lambda settings, scene: _is_walker(settings, scene) and settings.prior > 0,
    )
    algorithm = choice(
        "Method",
        {"Random walker": "walker", "Minimum cut": "cut", "Shortest paths": "paths", "Eigenvectors": "eigenvectors"},
        "The walker's relatives, for comparing. The minimum cut and the eigenvectors run on a reduced copy.",
        advanced=True,
    )
    eigenvectors = slider(
        "Eigenvectors K",
        40,
        (2, 100),
        "More eigenvectors come closer to the exact answer.",
        step=1,
        advanced=True,
        when=lambda settings, _: settings.algorithm == "eigenvectors",
    )
    weights = choice(
        "Edge weights",
        {"Adaptive": "adaptive", "Gaussian": "gaussian", "Reciprocal": "reciprocal"},
        "Adaptive weights scale themselves to the image's contrast and noise. The other two are the textbook's.",
        advanced=True,
    )
    connectivity = choice(
        "Connectivity",
        {"Nearest": None},
        "More neighbours give less blocky outlines, and take longer.",
        advanced=True,
        offer=_neighbourhoods,
    )
    smoothing = slider(
        "Smoothing",
        None,
        (0, 6),
        "Blur before edges are weighed. Raise it for noisy images, and lower it for fine detail.",
        step=0.1,
        unit="px",
        advanced=True,
    )
    walkers = slider(
        "Simulated walkers",
        0,
        (0, 1000),
        "Above 0, a click with the select tool releases this many. They ignore the colour prior.",
        step=50,
        advanced=True,
        when=_is_walker,
    )
    background = slider(
        "Background label",
        None,
        (0, None),
        "It is left out of measurements and scores; at 0 none is. Auto takes label 2, or failing that the frame's.",
        step=1,
        offer=lambda _: (0, 9),
        advanced=True,
    )

    def recipe(self, scene: Scene) -> Recipe:
        present = scene.know(call("present", _labels_in, scene.marks)) if scene.marks else ()
        if self.algorithm == "walker" and (learned := _colours(scene)):
            present = tuple(sorted({*present, *map(int, scene.know(learned).labels)}))
        if not present:
            return Recipe("Paint over the object with label 1, then over the background with label 2.")
        if len(present) == 1:
            ahead = call("prepared", self._walker(scene).dot("prepare")) if self.algorithm == "walker" else None
            return Recipe(f"Only label {present[0]} has seeds. Choose another label and paint with it.", ahead=ahead)
        result, recipe = self._solve(scene)
        labels, live = result.dot("labels"), None if self.algorithm == "eigenvectors" else result
        probabilities = {label: result.dot("probabilities").at(index) for index, label in enumerate(present)}
        shown = dict(list(probabilities.items())[:_MOST_PROBABILITY_LAYERS])
        usual = 2 if 2 in present else view(border_label, labels)
        background = usual if self.background is None else self.background
        objects = call("objects", connected_objects, labels, background=background)
        layers = {
            "Labels": Layer(view(Regions, labels, "label", faint=background), opacity=0.4, follows=live),
            "Outlines": Layer(view(Regions, labels, "label", fill=0, faint=background), opacity=1, follows=live),
            **recipe.layers,
            **{f"Probability of label {label}": _unit_map(node, "probability", live) for label, node in shown.items()},
            "Voltage, or heat": Layer(
                view(Map, shown[present[0]], "potential", "magma", (0, 1), isolines=10), opacity=0.85
            ),
            "Uncertainty": _unit_map(result.dot("uncertainty"), "uncertainty", live, "magma"),
            "Edge weights": _unit_map(result.dot("edge_weights"), "weight", None, "grey"),
        }
        outputs = {
            "labels": Output("Labels", labels),
            **{f"probability_{n}": Output(f"Probability of label {n}", node, "map") for n, node in shown.items()},
        }
        figures = (view(_effort, result), *recipe.figures)
        truth = scene.truth and call("truth", _objects_only, scene.truth, background)
        if truth and len(present) > 2:
            figures = (call("by_label", _dice_by_label, labels, truth), *figures)
        charts = [call("chart", _probability_chart, result)]
        if self.walkers and self.algorithm == "walker" and scene.probe:
            options = self._options(scene) | {"count": self.walkers, "rng": 0}
            walk = call("walk", limner.walker.release_walkers, scene.image, scene.marks, scene.probe, **options)
            pictures = view(Regions, labels, "label", fill=0.2, outline=0), view(_walkers, walk, scene.grid.shape)
            layers = {"Walkers": Layer(*pictures, opacity=1, follows=walk), **layers}
            figures, charts = (view(_tally, walk), *figures), [view(_tally_chart, walk)]
        return replace(
            recipe,
            layers=layers,
            interim=layers["Labels"],
            outputs=outputs,
            mask=objects,
            objects=objects,
            truth=truth,
            figures=figures,
            charts=tuple(charts),
            notices=(
                result.dot("notices"),
                *([view(_say_background, usual)] if self.background is None and 2 not in present else []),
            ),
            chosen={
                "beta": result.dot("beta"),
                "smoothing": result.dot("smoothing"),
                "background": view(int, background),
            },
        )

    def instead_of_strokes(self, scene: Scene) -> dict[str, Node] | None:
        if self.algorithm != "walker" or self.prior == 0:
            return None
        learned = call("learned", limner.walker.learn_appearance, scene.image, scene.marks, **self._options(scene))
        return {"colours": view(File, "seeds.limner-colours", view(learned.dot("to_bytes")))}

    def _options(self, scene: Scene) -> dict[str, Any]:
        options = self.options(scene, "weights", "beta", "smoothing", "prior", "unseeded")
        options |= {"channel_axis": scene.channel_axis, "spacing": scene.spacing}
        if self.connectivity in limner.walker.CONNECTIVITIES[scene.ndim]:
            options["connectivity"] = self.connectivity
        if file := scene.files.get("mask"):
            options["mask"] = scene.grid.labels(scene.source.labels("mask", file), "mask")
        elif scene.mask:
            options["mask"] = scene.mask
        return options

    def _walker(self, scene: Scene) -> Node:
        return call("walker", limner.walker.Walker, scene.image, **self._options(scene))

    def _solve(self, scene: Scene) -> tuple[Node, Recipe]:
        """The node of the chosen method's result, and what only that method shows."""
        options, seeds = self._options(scene), scene.marks
        recipe = Recipe("Paint on another object, or where an outline is wrong. Label 2 is the background.")
        if self.algorithm == "walker":
            learned = {"appearance": colours} if (colours := _colours(scene)) else {}
            return call("result", self._walker(scene).dot("solve"), seeds, **learned), recipe
        if self.algorithm != "eigenvectors":
            method = limner.walker.minimum_cut if self.algorithm == "cut" else limner.walker.shortest_paths
            return call("result", method, scene.image, seeds, **options), recipe
        basis = call("basis", limner.walker.precompute_eigenvectors, scene.image, **options)
        both = call("result", basis.dot("solve"), seeds, count=self.eigenvectors)
        exact = both.dot("exact").dot("labels")
        layers = {
            "Exact labels": Layer(
                view(Regions, exact, "label", faint=2 if self.background is None else self.background), opacity=0.4
            ),
            "Eigenvector K": Layer(view(_eigenvector, basis, both), opacity=0.9),
        }
        hint = "The exact labels are left of the line. Raise K until the two sides agree."
        return both.dot("approximate"), Recipe(hint, layers, "Exact labels", figures=(view(_agreement, both),))


def _colours(scene: Scene) -> Node | None:
    """What each label looks like, if that was learned from the seeds of another image."""
    file = scene.files.get("colours")
    return call("colours", limner.walker.Appearance.from_bytes, contents(file)) if file else None


def _unit_map(node: Node, name: str, live: Node | None, colours: str = "viridis") -> Layer:
    return Layer(view(Map, node, name, colours, (0, 1)), opacity=0.85, follows=live)


def _labels_in(seeds: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.bincount(seeds[seeds > 0])).tolist())


def _objects_only(truth: Array, background: int) -> Array:
    """A truth that labels every pixel is numbered as the seeds are, so it has their background."""
    return truth * (truth != background) if truth.all() else truth


def _dice_by_label(labels: Array, truth: Array) -> dict[str, float]:
    wanted = _labels_in(truth)
    if len(wanted) < 2 or not set(wanted) <= set(_labels_in(labels)):
        return {}
    rows = label_scores(labels, truth).rows()
    return {f"Dice, label {row['label']}": row["dice"] for row in rows if row["label"] in wanted}


def _say_background(label: int) -> tuple[str, ...]:
    return (f"No seeds have label 2, so label {label}, which holds most of the frame, is taken for the background.",)


def _effort(result: Any) -> dict[str, float]:
    return {"Iterations": result.iterations}


def _agreement(both: Any) -> dict[str, float]:
    return {"Agreement with exact": both.agreement}


def _eigenvector(basis: Any, both: Any) -> Map:
    return Map(basis.vector(both.count - 1), "eigenvector", "diverging")


def _walkers(walk: Any, shape: tuple[int, ...]) -> Regions:
    """A dot for each walker: in its label's colour once it has arrived."""
    dots = np.zeros(shape, np.intp)
    dots[tuple(walk.positions.astype(np.intp).T)] = np.where(walk.arrived > 0, (walk.arrived - 1) % len(LABELS) + 2, 1)
    return Regions(dots, palette=("#e4007c", *LABELS), outline=0)


def _tally(walk: Any) -> dict[str, float]:
    first = walk.label_values[0]
    return {f"Walkers at label {first}": float(walk.shares[0]), "Solved probability": float(walk.expected[0])}


def _tally_chart(walk: Any) -> Chart:
    places, names = range(len(walk.tally)), tuple(f"label {label}" for label in walk.label_values)
    curves = (Curve("share of arrivals", places, walk.shares, "bars"), Curve("solved", places, walk.expected, "dots"))
    return Chart(f"{sum(walk.tally)} of {len(walk.arrived)} walkers have arrived", "", curves, names=names)


def _probability_chart(result: Any) -> Chart:
    """How sure each label is of its own pixels, from a sample of them."""
    stride = 1 + result.labels.size // 20_000
    labels = result.labels.ravel()[::stride]
    curves = []
    for label, probability in zip(result.label_values[:_MOST_PROBABILITY_LAYERS], result.probabilities, strict=False):
        counts = histogram(f"label {label}", probability.ravel()[::stride][labels == label], 20, (0, 1))
        shares = 100 * np.asarray(counts.y) / max(1, np.count_nonzero(labels == label))
        curves.append(replace(counts, y=shares, style="line", colour=label_colour(int(label))))
    return Chart("Confidence, % of each label's pixels", "probability", tuple(curves))
