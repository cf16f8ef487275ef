"""The Seeds workspace: Grady's random walker, and the methods that it is compared with."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

import limner
from limner.objects import Classes, add_objects, background_label, connected_objects, label_objects
from limner.regions import Region
from limner.strokes import paint
from limner_app.state.display.classes import class_of_each, labels_by_class, objects_by_class
from limner_app.state.display.pictures import Map
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.project import class_names
from limner_app.state.project.document import File, Step
from limner_app.state.project.ownership import is_marked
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
from limner_app.state.workspaces.seeds import pooling, report
from limner_app.state.workspaces.seeds.accepted import ACCEPT, accepted, accepting, stored_objects
from limner_app.state.workspaces.seeds.boxes import boxed_class, is_boxed
from limner_app.state.workspaces.seeds.labels import USUAL_BACKGROUND, Labelling, labelling_of, labels_in
from limner_app.state.workspaces.seeds.parameters import uses_prior
from limner_app.state.workspaces.seeds.solving import SeedsSolver, is_large, reduction

_OUTLINED_FROM = 128  # In a smaller image, an outline would hide the very edge that it follows.
_RELATIVES = {"cut": "Minimum cut", "paths": "Shortest paths", "eigenvectors": "Eigenvector approximation"}


def _read_classes(data: bytes) -> Any:
    return limner.walker.Appearance.from_bytes(data)


class Seeds(SeedsSolver):
    key, title, method = "seeds", "Seeds", "Random walker"
    purpose = "outline, label"
    variants = (
        Variant("Random walker", "Grady's method: Gaussian weights, and one linear system for each label."),
        Variant("Random walker with a prior", "Adds weights that adapt, and a prior learned from the seeds."),
    )
    generalising: ClassVar = {"unseeded": True}
    tools = ("labels", "brush", "box", "polygon", "eraser")
    volumes, gives, actions_title = True, ("mask", "within", "coverage"), "Keep and load"
    blends = False
    marks, takes_mask, bytes_per_pixel = "seeds", "mask", 36
    stored: ClassVar = {
        "marks": Stored("Seeds"),
        "mask": Stored("Mask"),
        "colours": Stored("Classes", class_names.KIND, _read_classes),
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
            y_label="mean Dice",
        ),
    )

    @property
    def variant(self) -> Variant:
        if self.algorithm == "walker":
            return super().variant
        about = "With the slides' weights." if self.published else "With weights that adapt to contrast and noise."
        return Variant(_RELATIVES[self.algorithm], about)

    def recipe(self, scene: Scene) -> Recipe:
        labelling = self._labelling(scene)
        if len(labelling.present) > 1:
            return self._segmented(scene, labelling)
        prepares = self.algorithm == "walker" and not is_large(scene)
        ahead = call("prepared", self._walker(scene).dot("prepare")) if prepares else None
        hint, locked = self._first_hint(scene, labelling), accepted(scene)
        if not (locked or scene.corrections):
            return Recipe(hint, ahead=ahead)
        found, found_classes = locked or (call("found", paint, scene.grid.shape, ()),) * 2
        classes = scene.classified(found, found_classes)
        products = Products({"labels": Output("Labels", classes)}, found=found, classes=found_classes)
        picture = _by_class(scene.corrected(found, found_classes), classes, labelling)
        layers = {"Labels": Layer(picture()), "Outlines": Layer(picture(fill=0, cased=True), opacity=1)}
        return Recipe(hint, products, Drawing(layers), ahead=ahead)

    def loaded_marks(self, scene: Scene, file: File) -> Node:
        return labelling_of(scene, None, self.background).of_file(super().loaded_marks(scene, file), file, scene)

    def regions(self, scene: Scene) -> tuple[Node, ...]:
        if not (is_large(scene) and self._outlines(scene) and self.background in (None, USUAL_BACKGROUND)):
            return ()
        locked = (call("box", Region.around, whole),) if (whole := stored_objects(scene)) else ()
        present = self._labelling(replace(scene, step=replace(scene.step, files={}))).present
        if len(present) < 2:
            return locked
        if USUAL_BACKGROUND not in present:
            return ()
        return self._narrowed(scene).dot("region"), *locked

    def picture_of_marks(self, marks: Node, scene: Scene) -> Node:
        return view(labels_by_class, marks, labelling_of(scene, marks, self.background).pairs, outline=0)

    def classes_in_use(self, scene: Scene) -> tuple[Classes, tuple[int, ...]]:
        labelling, locked = self._labelling(scene), accepted(scene)
        of_locked = scene.know(call("present", labels_in, locked[1])) if locked else ()
        return labelling.classes, (*labelling.numbers.values(), *of_locked)

    def _labelling(self, scene: Scene) -> Labelling:
        """The labels of the result: those that are painted or taught, and the one that a click or a box implies."""
        marks, locked = scene.marks and scene.grid.confined(scene.marks, "seeds"), accepted(scene)
        if marks and locked:
            marks = view(np.where, locked[0], 0, marks)
        labelling = labelling_of(scene, marks, self.background)
        if taught := self._taught(scene):
            return labelling.with_labels(*map(int, scene.know(taught).labels))
        if not (marks and labelling.painted and self._outlines(scene)):
            return labelling
        if labelling.painted == (USUAL_BACKGROUND,):
            from limner.walker.seeding.box import Box

            ring = view(np.equal, scene.marks, USUAL_BACKGROUND)
            closed = scene.know(call("closed", Box.of, ring)).inner.any()
            boxed = {1: boxed_class(scene)} if self.background is None else {1: labelling.classes.number(1)}
            return replace(labelling, numbers={**boxed, **labelling.numbers}) if closed else labelling
        implied = len(labelling.painted) == 1 or (scene.classes.numbers and self.background is None)
        return labelling.with_labels(USUAL_BACKGROUND) if implied else labelling

    def _segmented(self, scene: Scene, labelling: Labelling) -> Recipe:
        result, recipe = self._solve(scene, labelling)
        labels, present, pairs = result.dot("labels"), labelling.present, labelling.pairs
        guessed = self.background is None and USUAL_BACKGROUND not in present and not scene.classes.numbers
        background = view(background_label, labels) if guessed else labelling.classes.background_label
        found, notices = call("found", connected_objects, labels, background=background), result.dot("notices")
        if len(present) == 2 and self._outlines(scene) and is_boxed(scene):  # It is one object, even in pieces.
            found = call("found", np.sign, found)
        numbers = labelling.renumbered(labels)
        if locked := accepted(scene):
            found, numbers = call("found", add_objects, locked[0], found), view(np.maximum, locked[1], numbers)
        if not ("mask" in scene.files or scene.mask):
            notices = view(report.without_mask, notices)
        found_classes = call("labels", label_objects, found, numbers)
        objects, classes = scene.corrected(found, found_classes), scene.classified(found, found_classes)
        picture: Callable[..., Node] = partial(view, labels_by_class, labels, pairs, background=background)
        if locked or scene.alters:
            picture = _by_class(objects, classes, labelling)
        shown = {label: view(report.probability_of, result, label) for label in present[: report.MOST_LABELS_SHOWN]}
        layers = self._layers(scene, result, picture, {labelling.name(label): node for label, node in shown.items()})
        layers = {"Labels": layers["Labels"], "Outlines": layers["Outlines"], **recipe.drawing.layers, **layers}
        outputs = {"labels": Output("Labels", classes)}
        for label, node in shown.items():
            key = label if labelling.numbers[label] in (0, label) else f"class_{labelling.numbers[label]}"
            outputs[f"probability_{key}"] = Output(f"Probability of {labelling.name(label)}", node, "map")
        figures = (view(report.effort, result), *recipe.readings.figures)
        if self._classifies(scene):
            sized = tuple(each for _, each in pairs)
            figures = (call("shares", report.class_sizes, classes, labels, sized, scene.spacing, scene.unit), *figures)
        truth = scene.truth and call("truth", report.objects_only, scene.truth, scene.marks, background)
        charts = [call("chart", report.probability_chart, result, pairs)]
        if self.walkers and self.algorithm == "walker" and scene.probe and scene.marks:
            options = self._options(scene) | {"count": self.walkers, "rng": 0}
            walk = call("walk", limner.walker.release_walkers, scene.image, scene.marks, scene.probe, **options)
            dots = view(report.walkers, walk, scene.grid.shape, pairs)
            ground = view(labels_by_class, labels, pairs, fill=0.2, outline=0)
            layers = {"Walkers": Layer(ground, dots, opacity=1, follows=walk), **layers}
            figures, charts = (view(report.tally, walk, pairs), *figures), [view(report.tally_chart, walk, pairs)]
        assumed = [view(report.say_background, background, labelling.classes)] * guessed
        chosen = {"beta": result.dot("beta"), "smoothing": result.dot("smoothing"), "background": view(int, background)}
        coverage = call("coverage", result.dot("coverage"), background)
        if locked or scene.alters:  # What was accepted or painted is certain, and what was deleted is gone.
            now = view(np.greater, objects, 0)
            unchanged = view(np.equal, view(np.greater, found, 0), now)
            coverage = call("coverage", np.where, unchanged, coverage, now)
            coverage = call("coverage", np.where, locked[0], now, coverage) if locked else coverage
        return Recipe(
            self._hint(scene, labelling),
            Products(
                outputs,
                found=found,
                classes=found_classes,
                truth=truth,
                coverage=coverage,
                background=chosen["background"],
            ),
            replace(recipe.drawing, layers=layers, interim=layers["Labels"]),
            Readings(figures, tuple(charts), (notices, *assumed), chosen),
            self._actions(scene, objects, classes),
        )

    def _layers(
        self, scene: Scene, result: Node, picture: Callable[..., Node], probabilities: dict[str, Node]
    ) -> dict[str, Layer]:
        """`picture` draws the classes in a style, and `probabilities` are by the classes' names."""
        live = None if self.algorithm == "eigenvectors" else result
        potential = view(Map, next(iter(probabilities.values())), "potential", "magma", (0, 1), isolines=10)
        outline = 3 * (max(scene.grid.shape) >= _OUTLINED_FROM or scene.alters)
        may_match = scene.channel_axis is not None  # A class's colour can be that of what it lies on.
        return {
            "Labels": Layer(picture(outline=outline, cased=may_match), follows=live),
            "Outlines": Layer(picture(fill=0, cased=True), opacity=1, follows=live),
            **{f"Probability of {name}": _unit_map(node, "probability", live) for name, node in probabilities.items()},
            "Voltage, or heat": Layer(potential, opacity=0.65),
            "Uncertainty": _unit_map(result.dot("uncertainty"), "uncertainty", live, "magma"),
            "Edge weights": _unit_map(result.dot("edge_weights"), "weight", None, "grey"),
        }

    def _actions(self, scene: Scene, objects: Node, classes: Node) -> tuple[Action, ...]:
        if not self._classifies(scene):
            if scene.grid.plane:  # One slice's objects cannot stand for the volume's.
                return ()
            help = "Lock what is outlined against later strokes, and begin the next object (Enter)."
            return (Action(ACCEPT, help, "accepted", lambda _: accepting(scene, objects, classes), finishes=True),)
        help = "Remember what these strokes teach. Save classes then gives a file for other projects."
        keep = Action(
            "Keep classes for other images", help, "colours", lambda _: self._classes_file(scene, self._taught(scene))
        )
        return (keep,) if scene.marks else ()

    def train(self, scene: Scene, like: File | None) -> Node | None:
        if not (uses_prior(self, scene) and scene.marks and scene.know(scene.marks).any()):
            return None
        like = scene.step.files.get("colours", like)
        blank = view(view(pooling.blank_like, like).dot("rescaled"), 1 / reduction(scene)) if like else None
        return self._classes_file(scene, blank)

    def instead_of_strokes(self, scene: Scene, models: tuple[File, ...]) -> dict[str, File] | None:
        kept = filter(None, [scene.step.files.get("colours")])
        fewest = 1 if is_marked(scene.step) else 2
        classes = pooling.pooled((*kept, *models), fewest) if self._classifies(scene) else None
        return {"colours": classes} if classes else None

    @classmethod
    def learns_everywhere(cls, step: Step) -> bool:
        return bool(step.parameters.get("unseeded")) or "colours" in step.files

    def _classes_file(self, scene: Scene, previous: Node | None) -> Node:
        """What the strokes add to the `previous` classes, in pixels of the whole image."""
        learned = call("learned", self._walker(scene).dot("learn"), scene.marks, previous)
        return view(pooling.classes_file, view(learned.dot("rescaled"), reduction(scene)))

    def _first_hint(self, scene: Scene, labelling: Labelling) -> str:
        first, background = (labelling.classes[number].name for number in (scene.classes.first, 0))
        if labelling.present:
            return f"Only “{labelling.name(labelling.present[0])}” has seeds. Choose another class and paint with it."
        if self._outlines(scene) and scene.ndim == 3:
            return f"Paint a stroke of “{first}” inside the object. Then draw round it with “{background}”."
        if self._outlines(scene):
            return f"Click an object, or drag a box around it. Or paint seeds of “{first}” and of “{background}”."
        return f"Paint seeds of “{first}”, and then of “{background}”."

    def _hint(self, scene: Scene, labelling: Labelling) -> str:
        if self.algorithm == "eigenvectors":
            return "The exact labels are left of the line. Raise K until the two sides agree."
        if self._classifies(scene):
            return "Paint each class where it is missed."
        if self._outlines(scene) and scene.ndim == 3:
            return f"Draw round the object with “{labelling.classes[0].name}” in each plane. Paint where it is missed."
        if self._outlines(scene):
            return f"Click or paint to add. Right-click, or paint with “{labelling.classes[0].name}”, to take away."
        return "Paint on another object, or where an outline is wrong."


def _by_class(objects: Node, classes: Node, labelling: Labelling) -> Callable[..., Node]:
    """Given a style, the node of a picture of the `objects` in their classes' colours."""
    return partial(
        view, objects_by_class, objects, call("class_of", class_of_each, objects, classes), labelling.classes
    )


def _unit_map(node: Node, name: str, live: Node | None, colours: str = "viridis") -> Layer:
    return Layer(view(Map, node, name, colours, (0, 1)), opacity=0.85, follows=live)
