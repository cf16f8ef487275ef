"""The work on one image, as a call that holds all that it needs and so can be made in any process."""

from dataclasses import dataclass, replace

from limner.arrays import InputError
from limner.steps import Steps, drain
from limner_app.state.engine.graph import Results
from limner_app.state.engine.jobs import explain
from limner_app.state.engine.scene import Focus
from limner_app.state.output import exports
from limner_app.state.pipeline.gates import without_gates
from limner_app.state.pipeline.lending import Models, layout, with_loans
from limner_app.state.pipeline.memory import require_room
from limner_app.state.pipeline.opening import decoders, read
from limner_app.state.pipeline.planning import Plan, plan, upstream
from limner_app.state.project.document import IMAGE, Document, Model
from limner_app.state.project.files import File, stem
from limner_app.state.project.ownership import is_marked
from limner_app.state.project.project import Entry, Project
from limner_app.state.study.outcomes import Outcome

WRITERS = ("imagecodecs", "tifffile", "nibabel")


class _NoMarksError(InputError):
    """An image has no result until it is drawn on."""


@dataclass(frozen=True)
class Job:
    """
    Attributes
    ----------
    document : the image under the pipeline, with what the other images lend it
    lacking : the channels that the project's other fields have, and this one has no file for
    everything : whether to write maps and previews too, and not only labels
    in_tab : whether it is computed in a browser, and so is refused if it is too large for one
    """

    document: Document
    lacking: tuple[str, ...] = ()
    everything: bool = False
    in_tab: bool = True

    @classmethod
    def of(cls, project: Project, entry: Entry, models: Models) -> "Job":
        return cls(with_loans(project.document(entry), project, entry, models), project.lacking(entry))

    def ungated(self) -> "Job":
        """Without the gates of the step that is showing, so that the outcome serves whatever they are."""
        return replace(self, document=without_gates(self.document))

    @property
    def packages(self) -> set[str]:
        return {*WRITERS, *decoders(self.document.files())}

    def __call__(self) -> Outcome:
        return drain(self.steps())

    def steps(self, results: Results | None = None) -> Steps[Outcome]:
        """The results, or why there are none. What is among `results` already is not computed again."""
        try:
            return (yield from self._outcome(results or Results()))
        except Exception as error:
            reason = explain(error).removeprefix(f"{self.document.title}: ")
            return Outcome(error=reason, needs_marks=isinstance(error, _NoMarksError))

    def plan(self, results: Results) -> Steps[Plan]:
        """The image's plan at full resolution. One that has no result is refused."""
        if self.lacking:
            raise InputError(f"It has no file for the channel {' or '.join(self.lacking)}.")
        document = self.document
        yield from read(document, results)
        for key in upstream(document, document.workspace):
            if key in document.lent.models and not (is_marked(step := document.step(key)) or step.corrections):
                _require_stand_in(plan(replace(document, workspace=key), results.value, Focus(full=True)))
        planned = plan(document, results.value, Focus(full=True))
        if not planned.recipe.products.outputs:
            raise planned.problem or _NoMarksError(f"{planned.title} has no result for it. {planned.recipe.hint}")
        if self.in_tab:
            require_room(planned)
        return planned

    def _outcome(self, results: Results) -> Steps[Outcome]:
        planned = yield from self.plan(results)
        offered, files = exports.exports(planned), list[File]()
        for name, format in exports.main_formats(planned).items():
            if self.everything:
                files += yield from offered[f"{name}.{format}"].write(results)
                if name == "denoised" and "denoised.png" in offered:
                    files += yield from offered["denoised.png"].write(results)  # Picture viewers cannot show floats.
            elif planned.recipe.products.outputs[name].kind == "labels":
                path, content = exports.array_file(planned, name, format)
                files.append(File(path, (yield from results.steps(content))))
        figures = yield from exports.figures(planned, results)
        table = (yield from results.steps(planned.table)) if planned.table else None
        notices = yield from exports.notices(planned, results)
        facts = planned.scene.source.facts
        box = facts.region or ((0, 0, *facts.levels[0][-2:]) if facts.level else None)
        return Outcome(
            tuple(files), planned.whereabouts(), figures, table, notices, dtype=facts.data.dtype.name, box=box
        )


def _require_stand_in(planned: Plan) -> None:
    workspace = planned.workspace
    if planned.scene.lent is None and not planned.problem:
        need = "strokes, as nothing stands in for them. Draw on it, or" if workspace.tools else "a second file, so"
        name = f"{stem(planned.document.title)}_{workspace.marks}.png"
        raise _NoMarksError(f"{planned.title} needs {need} open it with a file named {name}.")


def learn(document: Document, key: str, like: Model | None, results: Results) -> Steps[Model | None]:
    """What the strokes of the step `key` teach, if anything. Added noise is left out."""
    document = replace(document, workspace=key).with_entries(IMAGE, "parameters", {"noise": None})
    try:
        yield from read(document, results)
        planned = plan(document, results.value, Focus(full=True))
        shape = layout(planned.scene)
        node = not planned.problem and planned.workspace.train(planned.scene, like.file if like else None)
        return Model((yield from results.steps(node)), shape) if node else None
    except (InputError, MemoryError):  # That image's own job reports it.
        return None
