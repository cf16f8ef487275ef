"""One project's steps on many images. The page and ``limner run`` differ only in where files come from and go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, TypeVar

from limner.arrays import InputError
from limner.steps import Steps
from limner.table import Table
from limner_app.state import exports
from limner_app.state.document import Document, File, stem
from limner_app.state.graph import Results
from limner_app.state.jobs import explain
from limner_app.state.opening import read
from limner_app.state.pairing import MASK_WORDS, companion_of
from limner_app.state.planning import Plan, plan, upstream
from limner_app.state.scene import Focus
from limner_app.state.script import safe_name
from limner_app.state.workspaces import WORKSPACES

PACKAGES = ("imagecodecs", "tifffile", "nibabel")
TABLES = ("summary.csv", "objects.csv")
_TRUTH = "truth"


class Named(Protocol):
    @property
    def name(self) -> str: ...


F = TypeVar("F", bound=Named)


@dataclass(frozen=True)
class Job(Generic[F]):
    """An image under a `name` that no other job has, with its marks by workspace key, and its "truth"."""

    name: str
    image: tuple[F, ...]
    companions: Mapping[str, F] = field(default_factory=dict)


@dataclass(frozen=True)
class Procedure:
    """A project without what belongs to its own image.

    `stand_ins` has an entry for each workspace that was drawn in: the files that replace its strokes, or None.
    """

    document: Document
    stand_ins: Mapping[str, Mapping[str, File] | None]


@dataclass(frozen=True)
class Outcome:
    name: str
    files: tuple[File, ...] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)
    table: Table | None = None
    error: str = ""


def pair(files: Sequence[F], document: Document) -> list[Job[F]]:
    """A job for each of `files`, but for those named after another, such as cell_seeds.png and cell_truth.png."""
    words = {key: (WORKSPACES[key].marks,) for key in upstream(document, document.workspace)} | {_TRUTH: MASK_WORDS}
    stems = {stem(file.name).lower() for file in files}
    companions: dict[str, dict[str, F]] = {}
    images = []
    for file in files:
        owners = ((role, companion_of(file.name, endings)) for role, endings in words.items())
        if found := next(((role, owner) for role, owner in owners if owner and owner in stems), None):
            companions.setdefault(found[1], {})[found[0]] = file
        else:
            images.append(file)
    jobs, taken = [], set()
    for image in images:
        name, copies = safe_name(image.name), 1
        while stem(name).lower() in taken:
            copies += 1
            name = f"{copies}-{safe_name(image.name)}"
        taken.add(stem(name).lower())
        jobs.append(Job(name, (image,), companions.get(stem(image.name).lower(), {})))
    return jobs


def prepare(document: Document, results: Results) -> Steps[Procedure]:
    """Learn from the project's own image whatever can stand in for its strokes."""
    stand_ins: dict[str, Any] = {}
    bare = replace(document, image=(), truth=None, clean=None, sample=None)
    for key in upstream(document, document.workspace):
        step = document.step(key)
        bare = bare.with_step(key, strokes=(), corrections=()).with_entries(key, "files", {"marks": None})
        if step.strokes or "marks" in step.files:
            own = plan(replace(document, workspace=key), results.value, Focus(full=True))
            nodes = own.workspace.instead_of_strokes(own.scene)
            for node in (nodes or {}).values():
                yield from results.steps(node)
            stand_ins[key] = nodes and {role: results.peek(node) for role, node in nodes.items()}
    return Procedure(bare, stand_ins)


def process(procedure: Procedure, job: Job[File]) -> Steps[Outcome]:
    """The results for one image, or why there are none."""
    try:
        document, results = _document(procedure, job), Results()
        yield from read(document, results)
        planned = plan(document, results.value, Focus(full=True))
        if not planned.recipe.outputs:
            raise InputError(f"{planned.workspace.title} has no result for it. {planned.recipe.hint}")
        offered, files = exports.exports(planned), list[File]()
        for key in _keys(planned):
            files += yield from offered[key].write(results)
        figures = yield from exports.figures(planned, results)
        if planned.scene.grid.plane:
            figures = {"slice": planned.scene.grid.plane[1], **figures}
        table = (yield from results.steps(planned.table)) if planned.table else None
        return Outcome(job.name, tuple(files), figures, table)
    except Exception as error:
        return Outcome(job.name, error=explain(error))


def tables(outcomes: Sequence[Outcome]) -> list[File]:
    """A row for each image, and one table of every image's objects."""
    images = [{"image": outcome.name, **outcome.figures, "error": outcome.error} for outcome in outcomes]
    objects = [{"image": each.name, **row} for each in outcomes if each.table for row in each.table.rows()]
    named = zip(TABLES, (images, objects), strict=True)
    return [exports.csv_file(name, Table.from_rows(rows)) for name, rows in named if rows]


def summary(outcomes: Sequence[Outcome]) -> str:
    failed = [outcome for outcome in outcomes if outcome.error]
    done = f"{len(outcomes) - len(failed)} of {len(outcomes)} images done."
    return f"{done} {TABLES[0]} gives each cause. {failed[0].name}: {failed[0].error}" if failed else done


def _document(procedure: Procedure, job: Job[File]) -> Document:
    image = (File(job.name, job.image[0].data), *job.image[1:])
    document = replace(procedure.document, image=image, truth=job.companions.get(_TRUTH))
    for key in upstream(document, document.workspace):
        files = {"marks": job.companions[key]} if key in job.companions else procedure.stand_ins.get(key, {})
        if files is None:
            workspace = WORKSPACES[key]
            raise InputError(
                f"{workspace.title} needs strokes, and this project has no prior to stand in for them. "
                f"Add a file named {stem(job.name)}_{workspace.marks}.png."
            )
        document = document.with_entries(key, "files", files)
    return document


def _keys(planned: Plan) -> list[str]:
    """The main result and the objects, each in the format that suits the image."""
    labels = "png" if planned.scene.ndim == 2 else "nifti" if planned.scene.source.facts.geometry else "tiff"
    outputs = exports.main_outputs(planned)
    return [f"{name}.{labels if output.kind == 'labels' else 'tiff'}" for name, output in outputs.items()]
