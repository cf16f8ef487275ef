"""From the Seeds workspace's parameters to the calls of the walker and its relatives."""

import math
from typing import Any

import numpy as np

import limner
from limner_app.state.display.classes import labels_by_class
from limner_app.state.engine.graph import Node, call, contents, view
from limner_app.state.engine.grid import without
from limner_app.state.engine.scene import Scene
from limner_app.state.workspaces.declaration import (
    Drawing,
    Layer,
    Readings,
    Recipe,
)
from limner_app.state.workspaces.seeds import report
from limner_app.state.workspaces.seeds.accepted import accepted
from limner_app.state.workspaces.seeds.boxes import began_with_box
from limner_app.state.workspaces.seeds.labels import Labelling
from limner_app.state.workspaces.seeds.parameters import SeedsParameters, uses_prior


class SeedsSolver(SeedsParameters):
    """The nodes that do the solving, which `Seeds` makes its recipe of."""

    def _classifies(self, scene: Scene) -> bool:
        return uses_prior(self, scene) and (self.unseeded or "colours" in scene.files)

    def _outlines(self, scene: Scene) -> bool:
        return uses_prior(self, scene) and not self._classifies(scene)

    def _options(self, scene: Scene) -> dict[str, Any]:
        """How the image becomes a graph, for the walker and its relatives alike."""
        options = self.options(scene, "weights", "beta", "smoothing")
        options |= self.options(scene, weights="published_weights", beta="published_beta")
        if self.connectivity in limner.walker.CONNECTIVITIES[scene.ndim]:
            options["connectivity"] = self.connectivity
        return options | _layout(scene)

    def _walker(self, scene: Scene) -> Node:
        options = self._options(scene)
        if self._classifies(scene) and not self.published:  # A large image is then solved whole for longer.
            options["unseeded"] = True
        return call("walker", limner.walker.Walker, scene.image, published=self.published, **options)

    def _taught(self, scene: Scene) -> Node | None:
        """What each label looks like, if that was learned from other images and can be used."""
        if not (uses_prior(self, scene) and (file := scene.files.get("colours"))):
            return None
        taught = call("classes", limner.walker.Appearance.from_bytes, contents(file))
        return call("classes", taught.dot("rescaled"), 1 / reduction(scene)) if scene.grid.reduced else taught

    def _narrowed(self, scene: Scene) -> Node:
        options = self.options(scene, "weights", "beta", "prior") | {"channel_axis": scene.channel_axis}
        return call("narrowed", limner.walker.find_region, scene.image, scene.marks, spacing=scene.spacing, **options)

    def _seeds(self, scene: Scene) -> Node | None:
        """The marks, and with them the guide that comes with a region that was found. It knows of no mask."""
        if not scene.whole or _layout(scene)["mask"]:
            return scene.marks
        found = self._narrowed(scene.whole)
        return scene.grid.cut(view(found.dot("region").dot("place"), found.dot("seeds"), scene.grid.whole), "guided")

    def _solve(self, scene: Scene, labelling: Labelling) -> tuple[Node, Recipe]:
        """The node of the chosen method's result, and what only that method shows."""
        options, seeds = self._options(scene), self._seeds(scene)
        recipe = Recipe("")
        if self.algorithm == "walker":
            learned = {"appearance": colours} if (colours := self._taught(scene)) else {}
            own = self.options(scene, "prior", "unseeded") | self.options(scene, prior="published_prior")
            if len(labelling.painted) > 1 and not learned and labelling.present != labelling.painted:
                own["framed"] = True
            if len(labelling.painted) == 2 and self._outlines(scene) and began_with_box(scene):
                own["boxed"] = True
            return call("result", self._walker(scene).dot("solve"), seeds, **learned, **own), recipe
        if self.algorithm != "eigenvectors":
            method = limner.walker.minimum_cut if self.algorithm == "cut" else limner.walker.shortest_paths
            return call("result", method, scene.image, seeds, **options), recipe
        basis = call("basis", limner.walker.precompute_eigenvectors, scene.image, **options)
        both = call("result", basis.dot("solve"), seeds, count=self.eigenvectors)
        exact = both.dot("exact").dot("labels")
        background = labelling.classes.background_label
        layers = {
            "Exact labels": Layer(view(labels_by_class, exact, labelling.pairs, background=background)),
            "Eigenvector K": Layer(view(report.eigenvector, basis, both), opacity=0.9),
        }
        drawing, readings = Drawing(layers, "Exact labels"), Readings((view(report.agreement, both),))
        return both.dot("approximate"), Recipe("", drawing=drawing, readings=readings)


def is_large(scene: Scene) -> bool:
    from limner.walker.large.seeded_region import LARGEST_WHOLE

    return scene.ndim == 3 and math.prod(scene.grid.shape) > LARGEST_WHOLE


def _layout(scene: Scene) -> dict[str, Any]:
    file = scene.files.get("mask")
    mask = scene.grid.labels(scene.source.labels("mask", file), "mask") if file else scene.mask
    mask = scene.grid.inside if mask is None else mask
    if locked := accepted(scene):
        mask = call("free", np.where, locked[0], 0, 1 if mask is None else mask)
    return {"channel_axis": scene.channel_axis, "spacing": scene.spacing, "mask": mask}


def reduction(scene: Scene) -> float:
    """How many times wider the grid's pixels are than the image's, along their finest axes."""
    return min(scene.spacing) / min(without(scene.source.steps, scene.grid.plane)) if scene.spacing else 1
