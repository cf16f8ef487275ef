"""An exercise's goal. It is checked on a copy of the student's work, and only that copy holds the truth."""

import math
from dataclasses import dataclass, replace

from limner.arrays import InputError
from limner.steps import Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.scene import Focus
from limner_app.state.output.exports import figures
from limner_app.state.pipeline.planning import plan
from limner_app.state.project.document import Document
from limner_app.state.teaching.scenes import OF_IMAGE, Setting, changes, value_of
from limner_app.state.workspaces import step_title

NOT_YET = "Not yet. Look for where the result is wrong."


@dataclass(frozen=True)
class Goal:
    """Bounds on one of the result's figures, by its name in the page, and on the number of `strokes` that are added."""

    figure: str
    at_least: float | None = None
    at_most: float | None = None
    strokes: int | None = None

    def __post_init__(self) -> None:
        bounds = [bound for bound in (self.at_least, self.at_most) if bound is not None]
        if not (isinstance(self.figure, str) and bounds):
            raise InputError("A goal names a figure, and what it must be at least or at most.")
        if not all(type(bound) in (int, float) and math.isfinite(bound) for bound in bounds):
            raise InputError("A goal's bounds must be numbers.")
        if bounds != sorted(bounds):
            raise InputError(f"No figure is at least {bounds[0]:g} and at most {bounds[1]:g}.")
        if self.strokes is not None and not (type(self.strokes) is int and self.strokes >= 0):
            raise InputError("A goal's strokes must be a whole number, from 0 up.")

    def __str__(self) -> str:
        named = {"at least": self.at_least, "at most": self.at_most}
        bounds = " and ".join(f"{name} {bound:g}" for name, bound in named.items() if bound is not None)
        limits = {None: "", 0: ", with nothing drawn by hand", 1: ", with one stroke at most"}
        return f"{self.figure}: {bounds}{limits.get(self.strokes, f', with {self.strokes} strokes at most')}."

    def shortfall(self, scene: Document, work: Document, results: Results) -> Steps[str]:
        """Why `work` on a `scene` does not meet it, or else nothing. The score itself is never told."""
        if broken := self._broken_rule(scene, work):
            return broken
        planned = plan(replace(work, truth=scene.truth, clean=scene.clean), results.value, Focus(full=True))
        if not planned.recipe.products.outputs:
            return "There is no result to check yet."
        found = yield from figures(planned, results)
        if self.figure not in found:
            return f"This result has no figure called “{self.figure}”."
        score = found[self.figure]
        above, below = self.at_least is None or score >= self.at_least, self.at_most is None or score <= self.at_most
        return "" if above and below else NOT_YET

    def _broken_rule(self, scene: Document, work: Document) -> str:
        """A goal is for one method on one image, so that an easier problem cannot stand in for it."""
        key, changed = scene.workspace, changes(Setting(scene), Setting(work))
        if work.workspace != key:
            return f"This goal is for {step_title(scene, key)}. Go back to it."
        if "published" in changed:
            return f"This goal is for the {'Enhanced' if value_of(work, key, 'published') else 'Published'} method."
        if work.region != scene.region or any(name.startswith(OF_IMAGE) for name in changed):
            return "This goal is for the image as it was given. Undo what you changed of its region or its settings."
        if self.strokes is None:
            return ""
        if (work.step(key).files, work.step(key).sources) != (scene.step(key).files, scene.step(key).sources):
            return "This goal counts your strokes, so it takes no loaded file, other input or accepted object."
        count = added_strokes(scene, work)
        return f"You have drawn {count}, and the goal allows {self.strokes}." if count > self.strokes else ""


def added_strokes(scene: Document, work: Document) -> int:
    """The strokes and corrections in the step that is showing, beyond those that were given."""
    key = work.workspace
    given = (*scene.step(key).strokes, *scene.corrections(key))
    return sum(mark not in given for mark in (*work.step(key).strokes, *work.corrections(key)))
