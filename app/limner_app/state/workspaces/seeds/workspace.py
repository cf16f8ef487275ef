"""The Seeds workspace: Grady's random walker, and the methods that it is compared with."""

import io
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

import limner
from limner.arrays import Array
from limner.grid.labels import compact
from limner.objects import add_objects, background_label, connected_objects, label_objects
from limner_app.state.display.pictures import Map, Regions
from limner_app.state.engine.graph import Node, call, contents, view
from limner_app.state.engine.grid import without
from limner_app.state.engine.scene import Scene
from limner_app.state.project.document import File
from limner_app.state.workspaces.declaration import (
    Action,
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
from limner_app.state.workspaces.seeds.parameters import SeedsParameters, uses_prior

_OUTLINED_FROM = 128  # In a smaller image, an outline would hide the very edge that it follows.
_RELATIVES = {"cut": "Minimum cut", "paths": "Shortest paths", "eigenvectors": "Eigenvector approximation"}


def _read_classes(data: bytes) -> Any:
    return limner.walker.Appearance.from_bytes(data)


class Seeds(SeedsParameters):
    key, title, method = "seeds", "Seeds", "Random walker"
    variants = (
        Variant("Random walker", "Grady's method: Gaussian weights, and one linear system for each label."),
        Variant("Random walker with a prior", "Adds weights that adapt, and a prior learned from the seeds."),
    )
    tools = ("labels", "brush", "box", "eraser")
    volumes, gives, actions_title = True, ("mask", "coverage"), "Keep and load"
    marks, takes_mask, bytes_per_pixel = "seeds", "mask", 36
    stored: ClassVar = {
        "marks": Stored("Seeds"),
        "mask": Stored("Mask"),
        "colours": Stored("Classes", "appearance model", _read_classes),
        "accepted": Stored("Locked objects", offered=False),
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
        present = self._present(scene)
        if len(present) > 1:
            return self._segmented(scene, present)
        hint = "Paint over the object with label 1, then over the background with label 2."
        if present:
            hint = f"Only label {present[0]} has seeds. Choose another label and paint with it."
        elif self._outlines(scene):
            hint = (
                "Click an object, or drag a box around it. Or paint it with label 1, and the background with label 2."
            )
        ahead = call("prepared", self._walker(scene).dot("prepare")) if self.algorithm == "walker" else None
        if accepted := _accepted(scene):
            classes = call("labels", label_objects, scene.corrected(accepted[0]), accepted[1])
            products = Products({"labels": Output("Labels", classes)}, found=accepted[0], classes=classes)
            return Recipe(hint, products, Drawing({"Labels": Layer(view(Regions, classes, "label"))}), ahead=ahead)
        return Recipe(hint, ahead=ahead)

    def _present(self, scene: Scene) -> tuple[int, ...]:
        """The labels of the result: those that are painted or taught, and the one that a click or a box implies."""
        marks, accepted = scene.marks, _accepted(scene)
        if marks and accepted:
            marks = view(np.where, accepted[0], 0, marks)
        present = scene.know(call("present", report.labels_in, marks)) if marks else ()
        if taught := self._taught(scene):
            return tuple(sorted({*present, *map(int, scene.know(taught).labels)}))
        if marks and len(present) == 1 and self._outlines(scene):
            if present != (2,):
                return tuple(sorted({*present, 2}))
            return (1, 2) if scene.know(call("closed", limner.walker.background.enclosure, marks))[1].any() else present
        return present

    def _segmented(self, scene: Scene, present: tuple[int, ...]) -> Recipe:
        result, recipe = self._solve(scene)
        labels, live = result.dot("labels"), None if self.algorithm == "eigenvectors" else result
        shown = {label: view(report.probability_of, result, label) for label in present[: report.MOST_LABELS_SHOWN]}
        usual = 2 if 2 in present else view(background_label, labels)
        background = usual if self.background is None else self.background
        found, notices = call("found", connected_objects, labels, background=background), result.dot("notices")
        if accepted := _accepted(scene):
            found, labels = call("found", add_objects, accepted[0], found), view(np.maximum, accepted[1], labels)
            notices = notices if "mask" in scene.files or scene.mask else view(report.without_mask, notices)
        classes = call("labels", label_objects, scene.corrected(found), labels)
        drawn = call("drawn", report.with_background, classes, labels, background) if scene.corrections else labels
        outline = 3 * (max(scene.grid.shape) >= _OUTLINED_FROM)
        layers = {
            "Labels": Layer(view(Regions, drawn, "label", outline=outline, faint=background), follows=live),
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
        if self._classifies(scene):
            figures = (call("shares", report.class_sizes, drawn, present, scene.spacing, scene.unit), *figures)
        truth = scene.truth and call("truth", report.objects_only, scene.truth, scene.marks, background)
        charts = [call("chart", report.probability_chart, result)]
        if self.walkers and self.algorithm == "walker" and scene.probe and scene.marks:
            options = self._options(scene) | {"count": self.walkers, "rng": 0}
            walk = call("walk", limner.walker.release_walkers, scene.image, scene.marks, scene.probe, **options)
            pictures = view(Regions, labels, "label", fill=0.2, outline=0), view(report.walkers, walk, scene.grid.shape)
            layers = {"Walkers": Layer(*pictures, opacity=1, follows=walk), **layers}
            figures, charts = (view(report.tally, walk), *figures), [view(report.tally_chart, walk)]
        assumed = [view(report.say_background, usual)] if self.background is None and 2 not in present else []
        chosen = {"beta": result.dot("beta"), "smoothing": result.dot("smoothing"), "background": view(int, background)}
        coverage = call("coverage", result.dot("coverage"), background)
        if accepted or scene.corrections:  # What was accepted is certain, and what was deleted is gone.
            coverage = call("coverage", np.where, view(np.equal, labels, drawn), coverage, 0)
            coverage = (
                call("coverage", np.where, accepted[0], view(np.sign, classes), coverage) if accepted else coverage
            )
        return Recipe(
            recipe.hint,
            Products(outputs, found=found, classes=classes, truth=truth, coverage=coverage),
            replace(recipe.drawing, layers=layers, interim=layers["Labels"]),
            Readings(figures, tuple(charts), (notices, *assumed), chosen),
            self._actions(scene, scene.corrected(found), classes),
        )

    def _actions(self, scene: Scene, objects: Node, classes: Node) -> tuple[Action, ...]:
        if not self._classifies(scene):
            if scene.grid.plane:  # One slice's objects cannot stand for the volume's.
                return ()
            help = "Lock what is outlined against later strokes, and begin the next object."
            return (
                Action(
                    "Accept object", help, "accepted", lambda _: view(_accepted_file, objects, classes), finishes=True
                ),
            )
        help = "Remember what these strokes teach. The images that you open next are then classified with no strokes."
        return (Action("Keep classes for other images", help, "colours", lambda _: self._classes_file(scene)),) * bool(
            scene.marks
        )

    def instead_of_strokes(self, scene: Scene) -> dict[str, Node] | None:
        painted = scene.know(call("present", report.labels_in, scene.marks)) if scene.marks else ()
        if not (uses_prior(self, scene) and len(painted) > (0 if self._taught(scene) else 1)):
            return None
        return {"colours": self._classes_file(scene)}

    def _classes_file(self, scene: Scene) -> Node:
        """What the strokes add to the classes that were taught before, in pixels of the whole image."""
        learned = call("learned", self._walker(scene).dot("learn"), scene.marks, self._taught(scene))
        return view(
            File, "seeds.limner-classes", view(view(learned.dot("rescaled"), _reduction(scene)).dot("to_bytes"))
        )

    def _classifies(self, scene: Scene) -> bool:
        return uses_prior(self, scene) and (self.unseeded or "colours" in scene.files)

    def _outlines(self, scene: Scene) -> bool:
        return uses_prior(self, scene) and not self._classifies(scene)

    def _hint(self, scene: Scene) -> str:
        if self._classifies(scene):
            return "Paint each class where it is missed. Label 2 is the background."
        if self._outlines(scene):
            return "Click or paint to add. Right-click, or paint with label 2, to take away."
        return "Paint on another object, or where an outline is wrong. Label 2 is the background."

    def _options(self, scene: Scene) -> dict[str, Any]:
        """How the image becomes a graph, for the walker and its relatives alike."""
        options = self.options(scene, "weights", "beta", "smoothing")
        options |= self.options(scene, weights="published_weights", beta="published_beta")
        if self.connectivity in limner.walker.CONNECTIVITIES[scene.ndim]:
            options["connectivity"] = self.connectivity
        return options | _layout(scene)

    def _walker(self, scene: Scene) -> Node:
        return call("walker", limner.walker.Walker, scene.image, published=self.published, **self._options(scene))

    def _taught(self, scene: Scene) -> Node | None:
        """What each label looks like, if that was learned from other images and can be used."""
        if not (uses_prior(self, scene) and (file := scene.files.get("colours"))):
            return None
        taught = call("classes", limner.walker.Appearance.from_bytes, contents(file))
        return call("classes", taught.dot("rescaled"), 1 / _reduction(scene)) if scene.grid.reduced else taught

    def _solve(self, scene: Scene) -> tuple[Node, Recipe]:
        """The node of the chosen method's result, and what only that method shows."""
        options, seeds = self._options(scene), scene.marks
        recipe = Recipe(self._hint(scene))
        if self.algorithm == "walker":
            learned = {"appearance": colours} if (colours := self._taught(scene)) else {}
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
    if accepted := _accepted(scene):
        mask = call("free", np.where, accepted[0], 0, 1 if mask is None else mask)
    return {"channel_axis": scene.channel_axis, "spacing": scene.spacing, "mask": mask}


def _reduction(scene: Scene) -> float:
    """How many times wider the grid's pixels are than the image's, along their finest axes."""
    return min(scene.spacing) / min(without(scene.source.steps, scene.grid.plane)) if scene.spacing else 1


def _accepted(scene: Scene) -> tuple[Node, Node] | None:
    """The numbers of the accepted objects, and their labels. Their file holds 256 times the one, plus the other."""
    if not (file := scene.files.get("accepted")):
        return None
    both = scene.grid.labels(call("accepted", limner.read_labels, file), "accepted")
    return call("accepted", np.floor_divide, both, 256), call("accepted_labels", np.remainder, both, 256)


def _accepted_file(objects: Array, classes: Array) -> File:
    numbers, ranks = compact(objects.ravel())
    both, stream = 256 * (ranks.reshape(objects.shape) + (numbers[0] > 0)) + classes, io.BytesIO()
    np.save(stream, both.astype(np.min_scalar_type(both.max())))
    return File("accepted.npy", stream.getvalue())


def _unit_map(node: Node, name: str, live: Node | None, colours: str = "viridis") -> Layer:
    return Layer(view(Map, node, name, colours, (0, 1)), opacity=0.85, follows=live)
