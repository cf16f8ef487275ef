"""From the command's arguments to the results on disk."""

import glob
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from tqdm import tqdm

import limner
import limner_app.state
from limner.arrays import InputError
from limner.steps import drain
from limner_app.folder_run.results import ResultsFolder, without_results
from limner_app.folder_run.workers import in_parallel
from limner_app.state.output import project_file
from limner_app.state.pipeline.opening import naming, series_of
from limner_app.state.project.document import IMAGE, Document
from limner_app.state.project.files import File, OnDisk
from limner_app.state.project.ownership import PLANE, identity, is_marked
from limner_app.state.project.pairing import is_clutter
from limner_app.state.project.project import Entry, Project
from limner_app.state.study.jobs import Job
from limner_app.state.study.keys import Keys, key_of
from limner_app.state.study.learning import Learner
from limner_app.state.study.listing import list_images
from limner_app.state.study.outcomes import ImageResult, Outcome, summary, tables
from limner_app.state.workspaces import step_called, workspace_of

_KILLED = "Its process was killed, most likely for lack of memory. Try fewer --jobs."


def run_on_files(
    saved: Path, names: Sequence[str], out: Path, cores: int, overwrite: bool, step: str | None = None
) -> bool:
    """Write each image's results, and the tables, into `out`, and return whether every image was done.

    With no `names`, the images are the project's own. A file that fails is reported, and the rest go on. After an
    interrupt the tables hold what is finished.
    """
    with naming(saved.name):
        project = drain(project_file.read(_on_disk(saved)))
    if step:
        project = replace(project, pipeline=replace(project.pipeline, workspace=step_called(project.pipeline, step)))
    inputs = without_results(list(dict.fromkeys(_expand(names, out))), out)
    if not (entries := _entries(project, inputs) if names else project.images):
        raise InputError("There are no images to run it on.")
    folder, listed = ResultsFolder(out, inputs), replace(project, images=tuple(entries))
    models = drain(Learner().steps(Keys(project), entries))
    jobs = {
        entry.name: replace(
            Job.of(project, entry, models),
            lacking=listed.lacking(entry) or project.lacking(entry),
            everything=True,
            in_tab=False,
        )
        for entry in entries
        if not entry.excluded
    }
    outcomes, keys = {}, {}
    for name in filter(folder.has_record, jobs):
        with suppress(InputError, OSError):  # Its own job reports that.
            keys[name] = _key(jobs[name])
            outcomes[name] = folder.recall(name, keys[name])
    if not overwrite:
        folder.refuse_replacing(jobs, keys)
    waiting = [job for name, job in jobs.items() if not outcomes.get(name)]
    try:
        for name, outcome in _run(waiting, folder, cores):
            outcomes[name] = outcome
    finally:
        results = [ImageResult(entry, listed.conditions[entry.id], outcomes.get(entry.name)) for entry in entries]
        if any(outcomes.values()):
            folder.keep_tables(tables(results, project.pipeline))
            print(summary(results, len(jobs) - len(waiting)), f"The results are in {out}.")
    return not any(result.error for result in results)


def _entries(project: Project, paths: Sequence[Path]) -> list[Entry]:
    """The images among `paths`. Channels merge if the project's did, and an image of the project keeps its work."""
    merge = any(entry.own.channels for entry in project.images)
    plane = {name: value for name, value in project.entry.own.step(IMAGE).parameters.items() if name in PLANE}
    known: dict[frozenset[int], list[tuple[Sequence[File], Entry]]] = {}
    for entry in project.images:
        shown = _shown(project.document(entry))
        known.setdefault(frozenset(file.size for file in shown), []).append((shown, entry))
    entries, used = [], set()
    for entry in list_images([*map(_on_disk, paths)], project.pipeline, merge=merge):
        given, twin = entry.own, None
        with suppress(InputError, OSError):  # Sizes tell most images apart without reading them.
            alike = known.get(frozenset(file.size for file in given.image), ())
            twins = [each for shown, each in alike if identity(shown) == identity(given.image)]
            twin = min(twins, key=lambda each: (each.name != entry.name, each.folder != entry.folder), default=None)
        if twin:
            steps = {key: step for key, step in given.steps.items() if not is_marked(twin.own.step(key))}
            own = replace(twin.own, image=given.image, name=given.name, channels=given.channels)
            for key, step in steps.items():
                own = own.with_entries(key, "files", step.files)
            entry = replace(
                twin,
                own=replace(own, truth=own.truth or given.truth),
                folder=entry.folder,
                id=entry.id if twin.id in used else twin.id,
            )
            used.add(twin.id)
        else:
            for key in project.marked:
                if not is_marked(given.step(key)):
                    given = given.with_entries(key, "parameters", workspace_of(key).generalising)
            entry = replace(entry, own=given.with_entries(IMAGE, "parameters", plane))
        entries.append(entry)
    return entries


def _shown(document: Document) -> Sequence[File]:
    """The files of the document's image, without the notes and the smaller DICOM series that were opened with it."""
    by_series: dict[str, list[File]] = {}
    for file in document.image:
        if name := series_of(file):
            by_series.setdefault(name, []).append(file)
    if not by_series or document.channels or (len(by_series) > 1 and document.step(IMAGE).parameters.get("series")):
        return document.image
    return max((by_series[name] for name in sorted(by_series)), key=len)


def _run(jobs: Sequence[Job], folder: ResultsFolder, cores: int) -> Iterator[tuple[str, Outcome]]:
    """Each image's name and outcome, once its files are in the `folder`."""
    with closing(in_parallel(_process, jobs, cores)) as finished:
        for job, result in tqdm(finished, total=len(jobs), unit="image", disable=None if jobs[1:] else True):
            (key, outcome), name = result or ("", Outcome(error=_KILLED)), job.document.title
            try:
                folder.keep(name, outcome, job.document.image[0].name, key)
            except (InputError, OSError) as error:
                outcome = Outcome(error=f"Its results were not written. {error}")
            if outcome.error:
                tqdm.write(f"{name}: {outcome.error}", sys.stderr)
            yield name, replace(outcome, files=())


def _process(job: Job) -> tuple[str, Outcome]:
    try:
        key = _key(job)
    except (InputError, OSError) as error:
        return "", Outcome(error=str(error))
    return key, job()


def _key(job: Job) -> str:
    return f"{key_of(job)}-{_code()}"


@cache
def _code() -> str:
    """A digest of the code that computes results, so that those of another release are not taken for its own."""
    folders = (Path(package.__path__[0]) for package in (limner, limner_app.state))
    return File("", b"".join(path.read_bytes() for each in folders for path in sorted(each.rglob("*.py")))).digest[:8]


def _expand(names: Sequence[str], out: Path) -> Iterator[Path]:
    """Files, the files in folders, and patterns that the shell left alone; but no clutter, and no projects."""
    for name in names:
        for path in map(Path, [name] if Path(name).exists() else sorted(glob.glob(name)) or [name]):  # noqa: PTH207
            found = _in_folder(path, out) if path.is_dir() else [path]
            yield from (each for each in found if not is_clutter(each.name) and each.suffix != ".limner")


def _in_folder(folder: Path, out: Path) -> list[Path]:
    """A folder's files. If it has no image, but its folders have, as with one for each condition, then theirs."""
    inside = sorted(path for path in folder.iterdir() if path.name[0] != ".")
    files = [path for path in inside if path.is_file()]
    if any(_on_disk(path).format for path in files):
        return files
    folders = (path for path in inside if path.is_dir() and not path.is_symlink() and path.resolve() != out.resolve())
    deeper = [path for each in folders for path in _in_folder(each, out)]
    return deeper if not files or any(_on_disk(path).format for path in deeper) else files


def _on_disk(path: Path) -> File:
    return File(path.name, OnDisk(path), "" if path.parent == Path() else path.parent.as_posix())
