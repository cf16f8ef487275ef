"""A batch is a shared pipeline and each image's own work."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from limner.arrays import InputError
from limner.io import Image
from limner.io.image import NO_PLANE_SPACING
from limner.steps import Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.jobs import explain
from limner_app.state.engine.scene import Focus
from limner_app.state.engine.source import open_source
from limner_app.state.output import exports
from limner_app.state.output.batch.jobs import TRUTH, Job
from limner_app.state.output.batch.outcomes import Outcome
from limner_app.state.pipeline.opening import read, series_of
from limner_app.state.pipeline.planning import plan, upstream, with_defaults
from limner_app.state.project.document import IMAGE, Document, File, stem, to_json
from limner_app.state.project.ownership import Identity, OwnWork, identity, is_marked, join, split
from limner_app.state.workspaces import workspace_of


@dataclass(frozen=True)
class Procedure:
    """
    Attributes
    ----------
    pipeline : what every image shares, as a document with no image
    own : the work on each image that the project holds
    stand_ins : for each workspace that was drawn in, the files that replace strokes on other images, or None
    calibration : the typed sizes, for other images that have none of their own
    notices : sentences on what was left out of the whole batch
    """

    pipeline: Document
    own: Mapping[Identity, OwnWork]
    stand_ins: Mapping[str, Mapping[str, File] | None]
    calibration: Mapping[str, float]
    notices: tuple[str, ...] = ()

    def key(self, job: Job[File]) -> str:
        """A name for all that the job's outcome follows from. One that was kept under it need not be computed again."""
        settings = to_json(with_defaults(self._document(job))), self.calibration, identity(job.image) in self.own
        return File("", json.dumps(settings, sort_keys=True).encode()).digest

    def process(self, job: Job[File]) -> Steps[Outcome]:
        """The results for one image, or why there are none."""
        try:
            return (yield from self._process(job))
        except Exception as error:
            return Outcome(job.name, job.source, error=explain(error).removeprefix(f"{job.name}: "))

    def _process(self, job: Job[File]) -> Steps[Outcome]:
        document, results, own = self._document(job), Results(), self.own.get(identity(job.image))
        self._require_marks(document)
        yield from read(document, results)
        notices: tuple[str, ...] = ()
        if own is None and self.calibration and not (source := open_source(document, results.value)).points:
            document, notices = self._calibrated(document, source.facts)
        planned = plan(document, results.value, Focus(full=True))
        if not planned.recipe.products.outputs:
            title, hint = planned.title, planned.recipe.hint
            raise planned.problem or InputError(f"{title} has no result for it. {hint}")
        offered, files = exports.exports(planned), list[File]()
        for name, format in exports.main_formats(planned).items():
            files += yield from offered[f"{name}.{format}"].write(results)
        used = {"own work": "yes" if own and own.steps else "", TRUTH: document.truth.name if document.truth else ""}
        figures = used | planned.whereabouts() | (yield from exports.figures(planned, results))
        table = (yield from results.steps(planned.table)) if planned.table else None
        notices += yield from exports.notices(planned, results)
        return Outcome(job.name, job.source, tuple(files), figures, table, notices)

    def _document(self, job: Job[File]) -> Document:
        """An image's own work comes first, then the files beside it, then what was learned from the project's image."""
        own = self.own.get(identity(job.image), OwnWork())
        image = (File(job.name, job.image[0].data), *job.image[1:])
        document = join(self.pipeline, image, replace(own, truth=own.truth or job.companions.get(TRUTH)))
        for key in upstream(document, document.workspace):
            if not is_marked(document.step(key)):
                files = {"marks": job.companions[key]} if key in job.companions else self.stand_ins.get(key)
                document = document.with_entries(key, "files", files or {})
        return document

    def _require_marks(self, document: Document) -> None:
        for key, files in self.stand_ins.items():
            if files is None and not is_marked(document.step(key)):
                workspace = workspace_of(key)
                need = (
                    "strokes, and this project has no prior to stand in for them"
                    if workspace.tools
                    else "a second file"
                )
                raise InputError(
                    f"{workspace.title} needs {need}. "
                    f"Add a file named {stem(document.image[0].name)}_{workspace.marks}.png."
                )

    def _calibrated(self, document: Document, facts: Image) -> tuple[Document, tuple[str, ...]]:
        """`document` with the typed sizes that its file lacks, and a sentence on which hold."""
        typed = {name: size for name, size in self.calibration.items() if name != "depth" or len(facts.shape) == 3}
        if not typed:
            return document, ()
        if facts.spacing and facts.unit:
            typed = {
                name: size for name, size in typed.items() if name == "depth" and NO_PLANE_SPACING in facts.notices
            }
        if not typed:
            return document, ("Its own pixel size holds, and not the one that was typed.",)
        sizes = ", ".join(f"{name} {size:g}" for name, size in typed.items())
        return document.with_entries(IMAGE, "parameters", typed), (f"It takes the pixel size that was typed: {sizes}.",)


def prepare(document: Document, results: Results) -> Steps[Procedure]:
    """The procedure that `document` describes, with whatever its image teaches that can stand in for strokes."""
    noisy = document.step(IMAGE).parameters.get("noise")
    keys = list(upstream(document, document.workspace))
    document = replace(document, steps={key: document.step(key) for key in (IMAGE, *keys)})
    document = document.with_entries(IMAGE, "parameters", {"noise": None})
    stand_ins: dict[str, Mapping[str, File] | None] = {}
    for key in keys:
        if is_marked(document.step(key)):
            planned = plan(replace(document, workspace=key), results.value, Focus(full=True))
            if planned.problem:
                raise planned.problem
            nodes = planned.workspace.instead_of_strokes(planned.scene)
            for node in (nodes or {}).values():
                yield from results.steps(node)
            stand_ins[key] = None if nodes is None else {role: results.peek(node) for role, node in nodes.items()}
    pipeline, own = split(document)
    notices = ("The added noise was left out.",) if noisy else ()
    return Procedure(pipeline, {identity(_shown(document)): own}, stand_ins, own.calibration, notices)


def _shown(document: Document) -> Sequence[File]:
    """The files of the document's image, without the notes and the smaller DICOM series that were opened with it."""
    by_series: dict[str, list[File]] = {}
    for file in document.image:
        if name := series_of(file):
            by_series.setdefault(name, []).append(file)
    if not by_series or (len(by_series) > 1 and document.step(IMAGE).parameters.get("series")):
        return document.image
    return max((by_series[name] for name in sorted(by_series)), key=len)
