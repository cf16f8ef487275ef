"""The Distance workspace: from an image or a mask to its coverage, its distances and its objects."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import limner
from limner.distance.channels import ALL
from limner.grid.edt import distance_to
from limner.grid.morphology import dilate
from limner.metrics.distance import absolute_error
from limner_app.state.display.colours import HIGHLIGHT, LINE
from limner_app.state.display.pictures import Map, Regions
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.scene import Scene
from limner_app.state.workspaces.declaration import (
    OBJECTS,
    Drawing,
    Experiment,
    Layer,
    Output,
    Products,
    Readings,
    Recipe,
    Variant,
)
from limner_app.state.workspaces.distance import report
from limner_app.state.workspaces.distance.parameters import BASELINES, THRESHOLDING, DistanceParameters, evidence

_KERNEL = ("radius", "crossover", "width", "steepness")


@dataclass(frozen=True)
class _Found:
    """Unfiltered `pieces`, and the `mask` and `coverage` to measure distances to. `shown` is the coverage to draw, if
    that is another. The rest is for `Readings` and `Drawing`."""

    pieces: Node
    mask: Node
    coverage: Node
    notices: tuple[Node, ...]
    chosen: Mapping[str, Node]
    shown: Node | None = None
    interim: Layer | None = None


class Distance(DistanceParameters):
    key, title, method = "distance", "Distance", "Stochastic distance transform"
    purpose = "count objects"
    variants = (
        Variant("Stochastic distance transform", "Öfverstedt, Lindblad and Sladoje's method, as published."),
        Variant(
            "Counting with learned coverage", "A small network gives the coverage; the SDT and a watershed do the rest."
        ),
    )
    volumes = takes_points = takes_coverage = takes_within = True
    previewed, bytes_per_pixel = False, 100  # A reduced copy loses small objects, so tiles show as they finish.
    takes_mask = "mask"
    experiments = (
        Experiment(
            "Accuracy on noisy masks",
            "Mean error in pixels, on 4 masks of noisy lines and 4 of noisy discs.",
            "limner.distance.experiments.accuracy",
            {"images": 4},
            "method",
            "MAE",
            ("set",),
            y_label="mean error, px",
        ),
        Experiment(
            "Convergence",
            "Error against the exact transform. Four times the Monte Carlo samples should halve it.",
            "limner.distance.experiments.convergence",
            {"size": 96, "samples": 64},
            "samples",
            "MAE",
            x_label="Monte Carlo samples",
            y_label="mean error, px",
        ),
        Experiment(
            "Overlapping discs",
            "How often a watershed finds just the two discs, in 30 pairs at each level of noise.",
            "limner.distance.experiments.overlapping_discs",
            {"pairs": 30},
            "method",
            "noise 0.3",
            y_label="two discs found, at noise 0.3",
        ),
        Experiment(
            "Localisation microscopy",
            "Mean error in nanometres, on 2 fields of simulated filaments.",
            "limner.distance.experiments.localisation",
            {"images": 2, "trials": 6, "size": 128},
            "method",
            "MAE",
            y_label="mean error, nm",
        ),
    )

    def reads_image(self, scene: Scene) -> bool:
        return not (scene.mask or scene.coverage)

    def recipe(self, scene: Scene) -> Recipe:
        methods, source = limner.distance, evidence(self, scene)
        found = self._by_network(scene) if source == "network" else self._by_mask(scene, source)
        smallest = self.options(scene, "min_size")["min_size"]
        if self.published and smallest is None:  # The paper drops no specks.
            smallest = 0
        filters = self.options(scene, "max_size", "keep_border") | {"min_size": smallest, "within": scene.grid.inside}
        objects = call("kept", methods.filter_objects, found.pieces, **filters)
        if scene.within:
            objects = call("inside", limner.measure.objects_within, objects, scene.within)
        if source == "network":  # The distances are to the objects that are shown, and not to those that were dropped.
            mask = call("mask", np.greater, scene.corrected(objects), 0)
            coverage = call("covered", np.multiply, found.coverage, view(dilate, mask, 1.5))
            coverage = _with_painted(coverage, objects, scene)
        else:
            mask, coverage = (_less_deleted(node, objects, scene) for node in (found.mask, found.coverage))
        shown = found.shown or coverage
        mask, coverage = scene.grid.confined(mask, "mask"), scene.grid.confined(coverage, "coverage")
        reference = self._reference(scene, source)
        truth = scene.truth or (reference and scene.grid.confined(reference, "reference"))
        distances = self._distances(scene, mask, coverage, truth)
        layers = {
            **distances.drawing.layers,
            "Coverage": Layer(view(Map, shown, "coverage", "magma", (0, 1)), opacity=1),
            "Mask": Layer(view(Regions, mask, "mask", (HIGHLIGHT,), outline=0), opacity=0.7),
        }
        outputs = {**distances.products.outputs, "coverage": Output("Coverage", shown, "map")}
        if not scene.source.points:  # These two are filled in later; here they only take the first place.
            layers, outputs = {OBJECTS: Layer(), **layers}, {"objects": Output("Objects", objects), **outputs}
        charts = distances.readings.charts
        if self.applies("crossover", scene):
            charts = (*charts, view(report.threshold_chart, self.crossover, self.width, self.steepness))
        speck = view(int, 0) if self.published else call("speck", methods.speck_size, found.pieces)
        task = "Set the watershed's radius" if self.published else "Slide Split"
        then = "Click a pixel to see its distribution of distances."
        if scene.within:
            then = "The step that they lie in has the count for each of its objects, to plot or to classify by."
        return Recipe(
            f"{task} so that touching objects come apart. {then}",
            Products(outputs, found=objects, truth=truth),
            Drawing(layers, interim=found.interim),
            Readings(distances.readings.figures, charts, found.notices, {"min_size": speck, **found.chosen}),
        )

    def _by_network(self, scene: Scene) -> _Found:
        methods, spacing = limner.distance, scene.spacing
        options = self.options(scene, "diameter") | _channels(scene)
        seen = call("seen", methods.learned_coverage, scene.image_with_rim, spacing=spacing, **options)
        splitting = self.options(scene, "sensitivity", "split")
        pieces = call("pieces", methods.split_coverage, seen, spacing=spacing, **splitting)
        mask = view(np.greater, seen.dot("inside"), 0.5)
        interim = Layer(view(Regions, mask, "object", (LINE,)), follows=seen)
        # The seams between objects belong to them, so they count only when measuring from within.
        coverage = seen.dot("coverage" if self.inside else "inside")
        readings = (seen.dot("notices"),), {"diameter": seen.dot("diameter")}
        return _Found(pieces, mask, coverage, *readings, shown=seen.dot("coverage"), interim=interim)

    def _by_mask(self, scene: Scene, source: str) -> _Found:
        methods, spacing = limner.distance, scene.spacing
        reports: dict[Node, Mapping[str, str]] = {}  # Results that hold notices, and the parameters that they chose.
        if source in ("threshold", "binary"):
            options = self.options(scene, *THRESHOLDING) | _channels(scene)
            foreground = call("foreground", methods.find_foreground, scene.image, spacing=spacing, **options)
            mask, reports[foreground] = foreground.dot("mask"), {name: name for name in THRESHOLDING[:-1]}
        else:
            level = (_probabilities(scene), 0.5) if source == "given" else (scene.mask or scene.image, 0)
            mask = call("mask", np.greater, *level)
        if source == "given":
            coverage = self._given_coverage(scene, _probabilities(scene))
        elif self.published:
            coverage = self._published_coverage(scene, mask)
        else:
            options = self.options(scene, "salt", "pepper", smoothing="blur")
            fit = call("fit", methods.fit_coverage, mask, spacing=spacing, **options)
            coverage, reports[fit] = fit.dot("coverage"), {"salt": "salt", "pepper": "pepper", "blur": "smoothing"}
        cleaned = call("cleaned", np.greater, coverage, 0.5)
        if self.published:
            cleans = self.split_cleaned and self.applies("split_cleaned", scene)
            pieces = self._published_pieces(scene, cleaned if cleans else mask)
        else:
            seen = call("seen", methods.learned_coverage, cleaned, spacing=spacing)
            pieces = call("pieces", methods.split_coverage, seen, mask=cleaned, split=self.split, spacing=spacing)
            if source == "points":
                coverage = call("crests", methods.point_coverage, scene.image, bands=coverage, spacing=spacing)
        chosen = {name: node.dot(own) for node, names in reports.items() for name, own in names.items()}
        interim = None if self.published else Layer(view(Regions, cleaned, "object", (LINE,)), follows=seen)
        return _Found(pieces, mask, coverage, tuple(node.dot("notices") for node in reports), chosen, interim=interim)

    def _given_coverage(self, scene: Scene, probabilities: Node) -> Node:
        """Without the small probabilities of the background, which would put an object near every pixel."""
        if self.published:
            return call("coverage", np.multiply, probabilities, view(np.greater_equal, probabilities, self.p_min))
        return call("coverage", limner.distance.estimate_coverage, probabilities, spacing=scene.spacing)

    def _published_coverage(self, scene: Scene, mask: Node) -> Node:
        if self.model == "uniform":
            return call("coverage", limner.distance.uniform_coverage, mask, rho=self.rho)
        options = self.options(scene, "kernel", *_KERNEL, "normalise", "p_min", "within_mask")
        return call("coverage", limner.distance.kernel_coverage, mask, spacing=scene.spacing, **options)

    def _published_pieces(self, scene: Scene, mask: Node) -> Node:
        options = self.options(scene, **{name: f"depth_{name}" for name in _KERNEL})
        depth = call("depth", limner.distance.kernel_depth, mask, spacing=scene.spacing, **options)
        return call("pieces", limner.distance.split_objects, mask, published=True, depth=depth)

    def _reference(self, scene: Scene, source: str) -> Node | None:
        """The objects of the clean image, split at the default strength, so that the scores reward the right split."""
        if not scene.clean or source not in ("network", "threshold", "binary"):
            return None
        options = self.options(scene, "diameter", "polarity") | _channels(scene)
        if self.route == "threshold":
            options |= self.options(scene, *THRESHOLDING)
        return call("reference", limner.distance.find_objects, scene.clean, spacing=scene.spacing, **options)

    def _distances(self, scene: Scene, mask: Node, coverage: Node, truth: Node | None) -> Recipe:
        """The distance maps, beside their baseline, and their errors if there is a truth."""
        methods, unit = limner.distance, scene.unit
        if self.inside:
            mask, coverage = call("outside", np.logical_not, mask), call("uncovered", np.subtract, 1, coverage)
            if evidence(self, scene) == "given":
                coverage = self._given_coverage(scene, coverage)
        reach = {"d_max": self.d_max, "spacing": scene.spacing}
        maps = call("maps", methods.distance_maps, coverage, p_max=self.p_max, **reach)
        sampled = call("sampled", methods.monte_carlo, coverage, samples=self.samples, **reach)
        rival_options = self.options(scene, "k", method="rival", radius="rival_radius")
        if self.rival in ("threshold", "fuzzy"):
            rival_options["coverage"] = coverage
        rival = call("rival", methods.rival_distance, mask, **rival_options, **reach)
        sdt, rival_name = maps.dot("lower"), next(name for name, key in BASELINES.items() if key == self.rival)

        def distance_layer(node: Node) -> Layer:
            return Layer(view(report.distance_map, sdt, node, unit), opacity=0.85, follows=sampled)

        one = call("one", methods.realisation, coverage, rng=self.samples)
        layers = {
            "Distance": distance_layer(sdt),
            rival_name: distance_layer(rival),
            "Upper bound": distance_layer(maps.dot("upper")),
            "Variance": Layer(view(Map, maps.dot("variance"), "variance", "magma", unit=f"{unit}²"), opacity=0.9),
            "One realisation": Layer(view(Map, view(np.float32, one), "kept", "grey", (0, 1)), opacity=1),
            "Monte Carlo mean": distance_layer(sampled.dot("mean")),
            "Monte Carlo margin": Layer(view(Map, sampled.dot("margin"), "margin", "magma", unit=unit), opacity=0.9),
        }
        figures: tuple[Node, ...] = ()
        if truth:
            target = call("target", np.logical_not, truth) if self.inside else truth
            exact = call("exact", distance_to, target, spacing=scene.spacing)
            error = call("error", absolute_error, sdt, exact)
            layers["Distance error"] = Layer(view(Map, error, "error", "magma", unit=unit), opacity=0.9)
            figures = (call("errors", report.errors, sdt, rival, exact, rival_name, unit, scene.grid.inside),)
        charts: tuple[Node, ...] = ()
        if scene.probe:
            spread = call("spread", methods.distance_distribution, coverage, scene.probe, **reach)
            charts = (view(report.spread_chart, spread, unit),)
        outputs = {
            "distance": Output("Distance", sdt, "map", main=True),
            "variance": Output("Variance", maps.dot("variance"), "map"),
        }
        return Recipe("", Products(outputs), Drawing(layers), Readings(figures, charts))


def _channels(scene: Scene) -> dict[str, Any]:
    """Options that use every channel of the scene's image, from which the step has made its choice already."""
    return {} if scene.channel_axis is None else {"channel_axis": scene.channel_axis, "channel": ALL}


def _less_deleted(node: Node, objects: Node, scene: Scene) -> Node:
    """A mask or a coverage without the objects that were deleted by hand, and without their fringes."""
    corrected = scene.corrected(objects)
    if corrected is objects:
        return node
    vacant = view(np.equal, corrected, 0)
    deleted = call("deleted", dilate, view(np.logical_and, objects, vacant), 2)
    remaining = call("remaining", np.multiply, node, view(np.logical_not, view(np.logical_and, deleted, vacant)))
    return _with_painted(remaining, objects, scene)


def _with_painted(node: Node, objects: Node, scene: Scene) -> Node:
    """A mask or a coverage in which whatever was added to the objects by hand is certain."""
    if not scene.corrections:
        return node
    added = view(np.logical_and, scene.corrected(objects), view(np.logical_not, objects))
    return call("painted", np.maximum, node, added)


def _probabilities(scene: Scene) -> Node:
    """The image as a probability map: floats as they are, and whole numbers as a share of their type's largest."""
    if scene.coverage:
        return scene.coverage
    if scene.channel_axis is not None:
        raise limner.InputError("A probability map has one channel. Choose it under Channel.")
    data = scene.source.facts.data
    peak = int(np.iinfo(data.dtype).max) if data.dtype.kind in "iu" and data.max() > 1 else 1
    return call("probabilities", np.divide, scene.image, peak)
