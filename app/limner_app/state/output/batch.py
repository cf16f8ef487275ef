"""One project's steps on many images. The page and ``limner run`` differ only in where files come from and go."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, Generic, TypeVar

from limner.arrays import InputError
from limner.steps import Steps
from limner.table import Table
from limner_app.state.engine.graph import Results
from limner_app.state.engine.jobs import explain
from limner_app.state.engine.scene import Focus
from limner_app.state.output import exports
from limner_app.state.output.script import safe_name
from limner_app.state.pipeline.opening import read
from limner_app.state.pipeline.planning import Plan, plan, upstream
from limner_app.state.project.document import Document, File, stem
from limner_app.state.project.pairing import MASK_WORDS, companion_of
from limner_app.state.workspaces import WORKSPACES

PACKAGES = ("imagecodecs", "tifffile", "nibabel")
TABLES = ("summary.csv", "objects.csv")
_TRUTH = "truth"


F = TypeVar("F", File, Path)


@dataclass(frozen=True)
class Job(Generic[F]):
    """An image under a `name` that no other job has, with its marks by workspace key, and its "truth"."""

    name: str
    image: tuple[F, ...]
    companions: Mapping[str, F] = field(default_factory=dict)

    @property
    def source(self) -> str:
        first = self.image[0]
        more = f" and {len(self.image) - 1} more of its series" if len(self.image) > 1 else ""
        return f"{first if isinstance(first, Path) else first.name}{more}"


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
    notices: tuple[str, ...] = ()
    error: str = ""


def pair(files: Sequence[F], document: Document, series_of: Callable[[F], str | None]) -> list[Job[F]]:
    """A job for each image among `files`.

    The slices of a DICOM series, which `series_of` names, are one image. Files such as cell_seeds.png and
    cell_truth.png go with the cell.png of their own folder.
    """
    words = {key: (WORKSPACES[key].marks,) for key in upstream(document, document.workspace)} | {_TRUTH: MASK_WORDS}
    places = {(_folder(file), stem(file.name).lower()) for file in files}
    companions: dict[tuple[Path, str | None], dict[str, F]] = {}
    images: dict[object, list[F]] = {}
    for index, file in enumerate(files):
        owners = {(_folder(file), companion_of(file.name, endings)): role for role, endings in words.items()}
        if owner := next((place for place in owners if place in places), None):
            companions.setdefault(owner, {})[owners[owner]] = file
        else:
            images.setdefault((_folder(file), series_of(file) or index), []).append(file)
    counts = Counter(stem(image[0].name).lower() for image in images.values())
    jobs, taken = [], set()
    for image in images.values():
        folder, own = _folder(image[0]), stem(image[0].name).lower()
        wanted = safe_name(f"{folder.name}-{image[0].name}" if folder.name and counts[own] > 1 else image[0].name)
        candidates = (f"{number}-{wanted}" if number > 1 else wanted for number in count(1))
        name = next(name for name in candidates if stem(name).lower() not in taken)
        taken.add(stem(name).lower())
        jobs.append(Job(name, tuple(image), companions.get((folder, own), {})))
    return jobs


def _folder(file: File | Path) -> Path:
    return file.parent if isinstance(file, Path) else Path()


def prepare(document: Document, results: Results) -> Steps[Procedure]:
    """Learn from the project's own image whatever can stand in for its strokes."""
    stand_ins: dict[str, Any] = {}
    bare = replace(document, image=(), truth=None, clean=None, sample=None)
    for key in upstream(document, document.workspace):
        step = document.step(key)
        bare = bare.without_marks(key).with_step(key, corrections={})
        if step.strokes or "marks" in step.files:
            own = plan(replace(document, workspace=key), results.value, Focus(full=True))
            if own.problem:
                raise own.problem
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
        if not planned.recipe.products.outputs:
            raise planned.problem or InputError(
                f"{planned.workspace.title} has no result for it. {planned.recipe.hint}"
            )
        offered, files = exports.exports(planned), list[File]()
        for key in _keys(planned):
            files += yield from offered[key].write(results)
        figures = planned.whereabouts() | (yield from exports.figures(planned, results))
        table = (yield from results.steps(planned.table)) if planned.table else None
        return Outcome(job.name, tuple(files), figures, table, (yield from exports.notices(planned, results)))
    except Exception as error:
        return Outcome(job.name, error=explain(error).removeprefix(f"{job.name}: "))


def tables(jobs: Sequence[Job[Any]], outcomes: Sequence[Outcome]) -> list[File]:
    """A row for each image, and one table of every image's objects."""
    images = [
        {
            "image": job.name,
            "source": job.source,
            "error": each.error,
            "notices": " ".join(each.notices),
            **each.figures,
        }
        for job, each in zip(jobs, outcomes, strict=True)
    ]
    objects = [{"image": each.name, **row} for each in outcomes if each.table for row in each.table.rows()]
    named = zip(TABLES, (images, objects), strict=True)
    return [exports.csv_file(name, Table.from_rows(rows)) for name, rows in named if rows]


def summary(outcomes: Sequence[Outcome]) -> str:
    failed, noted = [each for each in outcomes if each.error], [each for each in outcomes if each.notices]
    sentences = [f"{len(outcomes) - len(failed)} of {len(outcomes)} images done."]
    sentences += [f"{each.name}: {each.error}" for each in failed[:1]]
    sentences += [f"{len(noted)} had notices, such as {each.name}: {each.notices[0]}" for each in noted[:1]]
    return " ".join([*sentences, f"{TABLES[0]} has them all."] if failed or noted else sentences)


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
