"""The Seeds workspace: Grady's random walker, and the methods that it is compared with."""

from dataclasses import replace
from typing import Any, ClassVar

import limner
from limner.objects import background_label, connected_objects, label_objects
from limner_app.state.display.pictures import Map, Regions
from limner_app.state.engine.graph import Node, call, contents, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import File
from limner_app.state.workspaces.declaration import (
    Drawing,
    Experiment,
    Layer,
    Output,
    Products,
    Readings,
    Recipe,
    Stored,
    Variant,
)
from limner_app.state.workspaces.seeds import report
from limner_app.state.workspaces.seeds.parameters import SeedsParameters

_OUTLINED_FROM = 128  # In a smaller image, an outline would hide the very edge that it follows.
_RELATIVES = {"cut": "Minimum cut", "paths": "Shortest paths", "eigenvectors": "Eigenvector approximation"}


def _read_colours(data: bytes) -> Any:
    return limner.walker.Appearance.from_bytes(data)


class Seeds(SeedsParameters):
    key, title, method = "seeds", "Seeds", "Random walker"
    variants = (
        Variant("Random walker", "Grady's method: Gaussian weights, and one linear system for each label."),
        Variant("Random walker with a colour prior", "Adds a prior from the seeds' colours, and adaptive weights."),
    )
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

    @property
    def variant(self) -> Variant:
        if self.algorithm == "walker":
            return super().variant
        about = "With the slides' weights." if self.published else "With weights that adapt to contrast and noise."
        return Variant(_RELATIVES[self.algorithm], about)

    def recipe(self, scene: Scene) -> Recipe:
        present = scene.know(call("present", report.labels_in, scene.marks)) if scene.marks else ()
        if learned := self._colours(scene):
            present = tuple(sorted({*present, *map(int, scene.know(learned).labels)}))
        if not present:
            return Recipe("Paint over the object with label 1, then over the background with label 2.")
        if len(present) == 1:
            ahead = call("prepared", self._walker(scene).dot("prepare")) if self.algorithm == "walker" else None
            return Recipe(f"Only label {present[0]} has seeds. Choose another label and paint with it.", ahead=ahead)
        result, recipe = self._solve(scene)
        labels, live = result.dot("labels"), None if self.algorithm == "eigenvectors" else result
        probabilities = {label: view(report.probability_of, result, label) for label in present}
        shown = dict(list(probabilities.items())[: report.MOST_LABELS_SHOWN])
        usual = 2 if 2 in present else view(background_label, labels)
        background = usual if self.background is None else self.background
        found = call("found", connected_objects, labels, background=background)
        classes = call("labels", label_objects, scene.corrected(found), labels)
        drawn = call("drawn", report.with_background, classes, labels, background) if scene.corrections else labels
        outline = 3 * (max(scene.grid.shape) >= _OUTLINED_FROM)
        layers = {
            "Labels": Layer(
                view(Regions, drawn, "label", outline=outline, faint=background), opacity=0.4, follows=live
            ),
            "Outlines": Layer(view(Regions, drawn, "label", fill=0, faint=background), opacity=1, follows=live),
            **recipe.drawing.layers,
            **{f"Probability of label {label}": _unit_map(node, "probability", live) for label, node in shown.items()},
            "Voltage, or heat": Layer(
                view(Map, shown[present[0]], "potential", "magma", (0, 1), isolines=10), opacity=0.65
            ),
            "Uncertainty": _unit_map(result.dot("uncertainty"), "uncertainty", live, "magma"),
            "Edge weights": _unit_map(result.dot("edge_weights"), "weight", None, "grey"),
        }
        outputs = {
            "labels": Output("Labels", classes),
            **{f"probability_{n}": Output(f"Probability of label {n}", node, "map") for n, node in shown.items()},
        }
        figures = (view(report.effort, result), *recipe.readings.figures)
        truth = scene.truth and call("truth", report.objects_only, scene.truth, scene.marks, background)
        charts = [call("chart", report.probability_chart, result)]
        if self.walkers and self.algorithm == "walker" and scene.probe:
            options = self._options(scene) | {"count": self.walkers, "rng": 0}
            walk = call("walk", limner.walker.release_walkers, scene.image, scene.marks, scene.probe, **options)
            pictures = view(Regions, labels, "label", fill=0.2, outline=0), view(report.walkers, walk, scene.grid.shape)
            layers = {"Walkers": Layer(*pictures, opacity=1, follows=walk), **layers}
            figures, charts = (view(report.tally, walk), *figures), [view(report.tally_chart, walk)]
        assumed = [view(report.say_background, usual)] if self.background is None and 2 not in present else []
        chosen = {"beta": result.dot("beta"), "smoothing": result.dot("smoothing"), "background": view(int, background)}
        return Recipe(
            recipe.hint,
            Products(outputs, found=found, classes=classes, truth=truth),
            replace(recipe.drawing, layers=layers, interim=layers["Labels"]),
            Readings(figures, tuple(charts), (result.dot("notices"), *assumed), chosen),
        )

    def instead_of_strokes(self, scene: Scene) -> dict[str, Node] | None:
        if not self.applies("unseeded", scene):
            return None
        learned = call("learned", limner.walker.learn_appearance, scene.image, scene.marks, **_layout(scene))
        return {"colours": view(File, "seeds.limner-colours", view(learned.dot("to_bytes")))}

    def _options(self, scene: Scene) -> dict[str, Any]:
        """How the image becomes a graph, for the walker and its relatives alike."""
        options = self.options(scene, "weights", "beta", "smoothing")
        options |= self.options(scene, weights="published_weights", beta="published_beta")
        if self.connectivity in limner.walker.CONNECTIVITIES[scene.ndim]:
            options["connectivity"] = self.connectivity
        return options | _layout(scene)

    def _walker(self, scene: Scene) -> Node:
        return call("walker", limner.walker.Walker, scene.image, published=self.published, **self._options(scene))

    def _colours(self, scene: Scene) -> Node | None:
        """What each label looks like, if that was learned from the seeds of another image and can be used."""
        file = scene.files.get("colours") if self.applies("unseeded", scene) else None
        return call("colours", limner.walker.Appearance.from_bytes, contents(file)) if file else None

    def _solve(self, scene: Scene) -> tuple[Node, Recipe]:
        """The node of the chosen method's result, and what only that method shows."""
        options, seeds = self._options(scene), scene.marks
        recipe = Recipe("Paint on another object, or where an outline is wrong. Label 2 is the background.")
        if self.algorithm == "walker":
            learned = {"appearance": colours} if (colours := self._colours(scene)) else {}
            own = self.options(scene, "prior", "unseeded") | self.options(scene, prior="published_prior")
            return call("result", self._walker(scene).dot("solve"), seeds, **learned, **own), recipe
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
            "Eigenvector K": Layer(view(report.eigenvector, basis, both), opacity=0.9),
        }
        hint = "The exact labels are left of the line. Raise K until the two sides agree."
        drawing, readings = Drawing(layers, "Exact labels"), Readings((view(report.agreement, both),))
        return both.dot("approximate"), Recipe(hint, drawing=drawing, readings=readings)


def _layout(scene: Scene) -> dict[str, Any]:
    file = scene.files.get("mask")
    mask = scene.grid.labels(scene.source.labels("mask", file), "mask") if file else scene.mask
    return {"channel_axis": scene.channel_axis, "spacing": scene.spacing, "mask": mask}


def _unit_map(node: Node, name: str, live: Node | None, colours: str = "viridis") -> Layer:
    return Layer(view(Map, node, name, colours, (0, 1)), opacity=0.85, follows=live)
