"""``limner run`` on folders as people have them, and when things go wrong."""

import csv
import errno
import mimetypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import limner
from limner.parallel import spread
from limner.steps import drain
from limner_app.cli import main
from limner_app.folder_run import run, workers
from limner_app.site.server import QuietHandler
from limner_app.state.output.project_file import write_project

ROOT = Path(__file__).parents[3]
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's signals, /proc and file names")


def rows(data):
    return list(csv.DictReader(data.decode("utf-8-sig").splitlines()))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def command(folder, *more, **options):
    paths = os.pathsep.join(str(ROOT / name) for name in ("core", "app"))
    arguments = [sys.executable, "-m", "limner_app.cli", "run", "p.limner", "in", *more, "--out", "out", "--jobs", "2"]
    variables = os.environ | {"PYTHONPATH": paths, **options}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(arguments, cwd=folder, env=variables, start_new_session=True, **pipes)


def until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Workers take a second to start, so only the tests that start the command itself have any."""
    monkeypatch.setattr(run, "in_parallel", lambda work, jobs, cores: ((job, work(job)) for job in jobs))


@pytest.fixture
def on_disk(desk, as_file, spots, tmp_path):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    (tmp_path / "in").mkdir()
    (tmp_path / "p.limner").write_bytes(write_project(desk.session.document).data)
    for seed in range(3):
        (tmp_path / "in" / f"{seed}.png").write_bytes(as_file("x.png", spots(seed)[0]).data)
    return lambda *more: main(["run", str(tmp_path / "p.limner"), "--out", str(tmp_path / "out"), *map(str, more)])


def test_the_command_runs_a_folder_and_overwrites_only_when_asked(on_disk, tmp_path, spots, capsys):
    assert on_disk(tmp_path / "in", tmp_path / "missing.png") == 1
    assert "missing.png" in capsys.readouterr().err
    result = tmp_path / "out" / "1-objects.png"
    np.testing.assert_array_equal(limner.read_labels(result), limner.find_objects(spots(1)[0]))
    assert len(rows((tmp_path / "out" / "objects.csv").read_bytes())) == 6
    result.write_bytes(b"mine")
    assert on_disk(tmp_path / "in" / "1.*") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert result.read_bytes() == b"mine"
    assert on_disk(tmp_path / "in" / "1.*", "--overwrite") == 0
    assert limner.read_labels(result).max() == 2


def test_the_command_names_a_file_that_is_no_project(tmp_path, capsys):
    (tmp_path / "p.limner").write_text("hello")
    assert main(["run", str(tmp_path / "p.limner"), "a.png", "--out", str(tmp_path / "out")]) == 2
    assert "p.limner: This is not a Limner project" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_each_image_takes_the_truth_of_its_own_folder(on_disk, tmp_path, as_file, spots):
    image, mask = spots()
    for folder, turn in (("A", 1), ("B", -1)):
        (tmp_path / folder).mkdir()
        for name, array in (("cell.png", image), ("cell_truth.png", mask)):
            (tmp_path / folder / name).write_bytes(as_file(name, array[::turn]).data)
    assert on_disk(tmp_path / "A", tmp_path / "B") == 0
    summary = rows((tmp_path / "out" / "summary.csv").read_bytes())
    assert [(row["image"], row["source"]) for row in summary] == [
        (f"{folder}-cell.png", str(tmp_path / folder / "cell.png")) for folder in "AB"
    ]
    assert min(float(row["Dice"]) for row in summary) > 0.95


def test_a_rerun_does_only_what_is_new_changed_or_missing(on_disk, tmp_path, as_file, spots, capsys):
    folder, out = tmp_path / "in", tmp_path / "out"
    for name in ("Thumbs.db", "desktop.ini", ".DS_Store", "._0.png", "saved.limner"):
        (folder / name).write_bytes(b"clutter")
    assert on_disk(*folder.iterdir()) == 0
    first = contents(out)
    (out / "2-distance.tif").unlink()
    (folder / "3.png").write_bytes(as_file("x.png", spots(3)[0]).data)
    assert on_disk(folder) == 0
    assert "4 of 4 images done, 2 by an earlier run" in capsys.readouterr().out
    assert contents(out)["2-distance.tif"] == first["2-distance.tif"] and len(rows(contents(out)["objects.csv"])) == 8
    assert on_disk(folder / "0.png") == 2  # The tables would lose the other images.
    (folder / "0.png").write_bytes(as_file("x.png", spots(4)[0][::-1]).data)
    assert on_disk(folder) == 2
    assert on_disk(folder, "--overwrite") == 0
    assert "3 by an earlier run" in capsys.readouterr().out and contents(out)["0-objects.png"] != first["0-objects.png"]


def test_overwriting_leaves_nothing_stale(on_disk, desk, tmp_path):
    assert on_disk(tmp_path / "in") == 0
    desk.set(min_size=5000)
    (tmp_path / "p.limner").write_bytes(write_project(desk.session.document).data)
    (tmp_path / "in" / "2.png").write_bytes(b"cut")
    assert on_disk(tmp_path / "in", "--overwrite") == 1
    made = contents(tmp_path / "out")
    assert rows(made["objects.csv"]) == [] and not any(name.startswith("2-") for name in made)
    desk.do(desk.session.show, "edges")
    (tmp_path / "p.limner").write_bytes(write_project(desk.session.document).data)
    assert on_disk(tmp_path / "in", "--overwrite") == 1
    assert not any("objects" in name or "distance" in name for name in contents(tmp_path / "out"))


def test_results_among_the_inputs_are_never_read_and_never_replace_one(on_disk, tmp_path, as_file, spots, capsys):
    folder = tmp_path / "in"
    assert on_disk(folder, "--out", folder) == 0
    first = contents(folder)
    assert on_disk(*sorted(folder.glob("[!.]*")), "--out", folder, "--overwrite") == 0
    assert contents(folder) == first
    assert on_disk(folder) == 0
    assert contents(tmp_path / "out")["summary.csv"] == first["summary.csv"] and b"Dice" not in first["summary.csv"]
    mine = as_file("mine.png", spots()[1]).data
    (folder / "0-objects.png").write_bytes(mine)
    for given in (folder, folder / "0.png"):
        assert on_disk(given, "--out", folder, "--overwrite") == 1
        assert "0-objects.png is a file of yours" in capsys.readouterr().err
        assert (folder / "0-objects.png").read_bytes() == mine


def test_a_full_disk_leaves_the_earlier_results_whole(on_disk, desk, tmp_path, monkeypatch, capsys):
    assert on_disk(tmp_path / "in") == 0
    before = contents(tmp_path / "out")
    desk.set(min_size=450)
    (tmp_path / "p.limner").write_bytes(write_project(desk.session.document).data)

    def cut_short(path, data, write=Path.write_bytes):
        if write(path, data[:200]) < len(data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", cut_short)
    assert on_disk(tmp_path / "in", "--overwrite") == 2
    assert "No space left" in capsys.readouterr().err and contents(tmp_path / "out") == before


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(on_disk, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(run, "Learner", None)
    assert on_disk(tmp_path / "in", "--out", tmp_path / "p.limner" / "out") == 2
    assert "cannot be written into" in capsys.readouterr().err


@linux
def test_names_that_are_no_text_or_do_not_fit_the_terminal(on_disk, tmp_path):
    (tmp_path / "in" / "0.png").rename(tmp_path / "in" / os.fsdecode(b"caf\xe9.png"))
    (tmp_path / "in" / "細胞.png").write_bytes(b"cut")
    process = command(tmp_path, PYTHONIOENCODING="cp1252")
    said, errors = process.communicate()
    assert process.returncode == 1 and b"3 of 4" in said and b"Traceback" not in errors
    summary = rows(contents(tmp_path / "out")["summary.csv"])
    assert [row["image"] for row in summary] == ["1.png", "2.png", "caf_.png", "細胞.png"]


@linux
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_keeps_what_is_finished_leaves_no_process_and_resumes(on_disk, tmp_path, stop, capsys):
    def alive():
        """The processes of the command's group, less those that have ended and only wait to be reaped."""
        found = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, group = path.read_text().rpartition(")")[2].split()[:3]
                found += [path] if int(group) == process.pid and state != "Z" else []
        return found

    images, out = sorted((tmp_path / "in").iterdir()), tmp_path / "out"
    os.mkfifo(waits := tmp_path / "2_truth.png")  # Whoever reads it waits, so the run cannot end by itself.
    images[2] = images[2].rename(tmp_path / "2.png")
    process = command(tmp_path, images[2], waits)
    until(lambda: (out / "0-distance.tif").exists() and (out / "1-distance.tif").exists())
    until(lambda: not (out / ".limner-run" / "unfinished").exists())
    (os.killpg if stop == "SIGINT" else os.kill)(process.pid, signal.Signals[stop])
    errors = process.communicate()[1]
    until(lambda: not alive())
    if stop != "SIGKILL":
        assert process.returncode == 128 + signal.Signals[stop] and not errors
        assert "stopped" in rows(contents(out)["summary.csv"])[2]["error"] and rows(contents(out)["objects.csv"])
    assert on_disk(*images) == 0
    assert "3 of 3 images done, 2 by an earlier run" in capsys.readouterr().out


@linux
def test_a_worker_that_is_killed_loses_only_its_own_job():
    jobs = [signal.SIGCONT, signal.SIGKILL, signal.SIGURG, signal.SIGWINCH]
    found = dict(workers.in_parallel(eval, [f"__import__('signal').raise_signal({n:d}) or {n:d}" for n in jobs], 1))
    assert list(found.values()) == [signal.SIGCONT, None, signal.SIGURG, signal.SIGWINCH]


def test_the_tiles_of_a_single_image_share_the_cores():
    def work(_):
        drain(spread([os.getpid], "Working", (found := {}).__setitem__))
        return found[0]

    assert [pid == os.getpid() for cores in (1, 2) for _, pid in workers.in_parallel(work, [0], cores)] == [True, False]


def test_scripts_are_served_as_scripts_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert QuietHandler.__new__(QuietHandler).guess_type("site/service-worker.js") == "text/javascript"
