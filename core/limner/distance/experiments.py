"""The paper's experiments (§6), each as a table. ``python -m limner.distance.experiments`` prints them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.distance.baselines import rival_distance
from limner.distance.coverage.kernel import KERNELS, kernel_coverage, uniform_coverage
from limner.distance.coverage.masks.estimation import estimate_coverage
from limner.distance.coverage.points import point_coverage, rasterise
from limner.distance.objects.depth import kernel_depth
from limner.distance.objects.splitting import split_objects
from limner.distance.sampling import monte_carlo
from limner.distance.transform import distance_maps, sdt
from limner.grid.edt import distance_to
from limner.grid.watershed import basins
from limner.metrics.distance import maximum_error, mean_absolute_error
from limner.options import Rng, as_generator, whole_number
from limner.scenes import masks
from limner.scenes.localisations import filaments
from limner.steps import Progress, Steps, part, stepwise
from limner.table import Table

Method = Callable[[Array], Array]
Case = tuple[Array, Array]  # A noisy mask, and the true distances.

_PAPER: dict[str, dict[str, Any]] = {
    "lines": {"radius": 8.5, "crossover": 0.315, "width": 0.24, "steepness": 4.35},
    "discs": {"radius": 9, "crossover": 0.315, "width": 0.13, "steepness": 2.15},
}
_RANGES = {"radius": (1.5, 12), "crossover": (0.1, 0.6), "width": (0.02, 0.4), "steepness": (0.5, 5)}


@stepwise
def accuracy(*, images: int = 100, size: int = 128, rng: Rng = 0) -> Steps[Table]:
    """§6.2: each method's mean and mean maximum error in pixels, on `images` of noisy lines and as many of discs."""
    generator, rows = as_generator(rng), []
    for done, (kind, settings) in enumerate(_PAPER.items()):
        cases = _cases(generator, kind, images, size)
        rows += yield from part(_compare(_methods(settings), cases, {"set": kind}), done / 2, (done + 1) / 2)
    return Table.from_rows(rows)


@stepwise
def random_search(*, images: int = 20, trials: int = 60, size: int = 128, rng: Rng = 0) -> Steps[Table]:
    """§6.2.3: the best of `trials` random settings on `images` of each set, and its error on as many new ones."""
    generator, rows = as_generator(rng), []
    for done, kind in enumerate(_PAPER):
        train, test = (_cases(generator, kind, images, size) for _ in range(2))
        best = yield from part(_search(train, _settings(generator, trials)), done / 2, done / 2 + 0.45)
        methods = {"searched": _kernel_sdt(best), "paper's": _kernel_sdt(_PAPER[kind]), "automatic": _automatic}
        found = yield from part(_compare(methods, test, {"set": kind}), done / 2 + 0.45, done / 2 + 0.5)
        rows += [found[0] | {name: best[name] for name in _RANGES}, found[1] | _PAPER[kind], found[2]]
    return Table.from_rows(rows)


@stepwise
def kernels(*, images: int = 10, trials: int = 30, size: int = 128, rng: Rng = 0) -> Steps[Table]:
    """§6.2.4: each kernel, tuned with the same `trials` on `images` of both sets, and tested on three times as many."""
    generator, rows = as_generator(rng), []
    train, test = ([c for kind in _PAPER for c in _cases(generator, kind, n, size)] for n in (images, 3 * images))
    settings, share = _settings(generator, trials), 1 / len(KERNELS)
    for done, kernel in enumerate(KERNELS):
        searching = _search(train, [setting | {"kernel": kernel} for setting in settings])
        best = yield from part(searching, done * share, (done + 0.9) * share)
        (row,) = yield from part(
            _compare({kernel: _kernel_sdt(best)}, test, {}), (done + 0.9) * share, (done + 1) * share
        )
        rows.append(row | {"radius": best["radius"]})
    return Table.from_rows(rows)


@stepwise
def convergence(*, size: int = 128, samples: int = 256, rng: Rng = 0) -> Steps[Table]:
    """§6.3: error against the exact transform, and run time, by `p_max` and for up to `samples` Monte Carlo sets."""
    whole_number(samples, "samples", 1)
    generator = as_generator(rng)
    ((noisy, _),) = _cases(generator, "lines", 1, size)
    p = kernel_coverage(noisy, radius=4, crossover=0.15, width=0.3, steepness=1)
    exact, rows = (yield from part(sdt.steps(p, p_max=1), 0, 0.1)), []
    for p_max in (0.5, 0.8, 0.9, 0.95, 0.99, 0.999):
        yield Progress("Bounds", 0.1)
        start = perf_counter()
        maps = distance_maps(p, p_max=p_max)
        seconds = perf_counter() - start
        lower, upper = (mean_absolute_error(bound, exact) for bound in (maps.lower, maps.upper))
        rows.append({"method": "bounds", "p_max": p_max, "MAE": lower, "MAE of upper": upper, "seconds": seconds})
    seconds, start = 0.0, perf_counter()
    for count, now in enumerate(monte_carlo.steps(p, samples=samples, rng=generator), 1):
        seconds += perf_counter() - start
        if count & (count - 1) == 0 and count.bit_length() % 2 and now.preview:  # 1, 4, 16...
            error = mean_absolute_error(now.preview().mean, exact)
            rows.append({"method": "Monte Carlo", "samples": count, "MAE": error, "seconds": seconds})
        yield Progress("Sampling", 0.1 + 0.9 * now.fraction)
        start = perf_counter()
    return Table.from_rows(rows)


@stepwise
def overlapping_discs(*, pairs: int = 700, rng: Rng = 0) -> Steps[Table]:
    """§6.4: how often a watershed finds just the two discs, for `pairs` at each level of noise on their outlines.

    Centres are 3 to 9.9 pixels apart. The background is the random set, and every maximum of depth is an object.
    """
    whole_number(pairs, "pairs", 1)
    soft: dict[str, Any] = {"radius": 2.5, "crossover": 0.35, "width": 0.5, "steepness": 0.5, "within_mask": True}
    depths: dict[str, Method] = {
        "EDT": rival_distance,
        "closing + EDT": lambda outside: rival_distance(outside, method="opening"),  # That closes the discs.
        "k-distance": lambda outside: rival_distance(outside, method="k-distance"),
        "thresholded density": lambda outside: distance_to(kernel_coverage(outside, radius=2.5, crossover=0.1) > 0.5),
        "fuzzy": lambda outside: rival_distance(outside, method="fuzzy", coverage=kernel_coverage(outside, **soft)),
        "SDT, uniform": lambda outside: sdt(uniform_coverage(outside, rho=0.25), p_max=0.75),
        "SDT, kernel": lambda outside: kernel_depth(~outside),
    }
    generator, levels = as_generator(rng), (0, 0.1, 0.3)
    wins = np.zeros((len(depths) + 1, len(levels)))
    for done, separation in enumerate(np.linspace(3, 9.9, pairs)):
        for column, noise in enumerate(levels):
            yield Progress("Splitting", done / pairs)
            mask, centres = masks.disc_pair(generator, separation, noise, size=28)
            found = [basins(-depth(~mask).round(4), mask=mask, connectivity=2)[0] for depth in depths.values()]
            for row, labels in enumerate([*found, split_objects(mask)]):
                wins[row, column] += labels.max() == 2 and set(labels[tuple(centres.T)].tolist()) == {1, 2}
    columns = {f"noise {noise:g}": wins[:, column] / pairs for column, noise in enumerate(levels)}
    return Table({"method": np.array([*depths, "split_objects"])} | columns)


@stepwise
def localisation(*, images: int = 5, trials: int = 40, size: int = 256, rng: Rng = 0) -> Steps[Table]:
    """§6.5: errors in nanometres on simulated filaments at 40 nm a pixel; the kernel is tuned on separate `images`."""
    whole_number(images, "images", 1)
    whole_number(size, "size", 16)
    generator, pixel, cases = as_generator(rng), 40, []
    for _ in range(2 * images):
        yield Progress("Simulating", 0)
        scene, bounds = filaments(generator, field=size * pixel), [[0, 0], [size * pixel] * 2]
        noisy, truth = (rasterise(p, pixel_size=pixel, bounds=bounds) for p in (scene.points, scene.curves))
        cases.append((noisy.counts, distance_to(truth.mask)))
    best = yield from part(_search(cases[:images], _settings(generator, trials)), 0, 0.7)
    methods = _methods(best) | {"SDT, automatic": lambda counts: sdt(point_coverage(counts))}
    return Table.from_rows((yield from part(_compare(methods, cases[images:], {}, unit=pixel), 0.7, 1)))


def _methods(settings: dict[str, Any]) -> dict[str, Method]:
    def on_density(method: str) -> Method:
        return lambda mask: rival_distance(mask, method=method, coverage=kernel_coverage(mask, **settings))

    return {
        "EDT": rival_distance,
        "opening + EDT": lambda mask: rival_distance(mask, method="opening", radius=1),
        "closing + EDT": lambda mask: rival_distance(mask, method="closing", radius=1),
        "k-distance": lambda mask: rival_distance(mask, method="k-distance"),
        "thresholded density": on_density("threshold"),
        "fuzzy": on_density("fuzzy"),
        "SDT, uniform": lambda mask: sdt(uniform_coverage(mask, rho=0.25)),
        "SDT, kernel": _kernel_sdt(settings),
        "SDT, automatic": _automatic,
    }


def _automatic(mask: Array) -> Array:
    return sdt(estimate_coverage(mask))


def _kernel_sdt(settings: dict[str, Any]) -> Method:
    return lambda mask: sdt(kernel_coverage(mask, **settings))


def _cases(rng: np.random.Generator, kind: str, images: int, size: int) -> list[Case]:
    whole_number(images, "images", 1)
    whole_number(size, "size", 16)
    clean = [(masks.lines if kind == "lines" else masks.discs)(rng, (size, size)) for _ in range(images)]
    return [(masks.corrupt(rng, mask), distance_to(mask)) for mask in clean]


def _settings(rng: np.random.Generator, trials: int) -> list[dict[str, Any]]:
    whole_number(trials, "trials", 1)
    return [{name: round(rng.uniform(*span), 3) for name, span in _RANGES.items()} for _ in range(trials)]


def _search(cases: list[Case], settings: list[dict[str, Any]]) -> Steps[dict[str, Any]]:
    """The setting with the least total error. One is given up as soon as it cannot win."""
    best, least = settings[0], np.inf
    for done, setting in enumerate(settings):
        total = 0.0
        for mask, truth in cases:
            yield Progress("Searching", done / len(settings))
            if (total := total + mean_absolute_error(_kernel_sdt(setting)(mask), truth)) >= least:
                break
        else:
            best, least = setting, total
    return best


def _compare(
    methods: dict[str, Method], cases: Iterable[Case], heading: dict[str, Any], unit: float = 1
) -> Steps[list[dict[str, Any]]]:
    rows = []
    for done, (name, method) in enumerate(methods.items()):
        errors = []
        for mask, truth in cases:
            yield Progress("Comparing", done / len(methods))
            found = method(mask)
            errors.append([unit * mean_absolute_error(found, truth), unit * maximum_error(found, truth)])
        (mae, mme), (spread, _) = np.mean(errors, 0), np.std(errors, 0)
        rows.append(heading | {"method": name, "MAE": mae, "SD of MAE": spread, "MME": mme})
    return rows


if __name__ == "__main__":
    for experiment in (accuracy, random_search, kernels, convergence, overlapping_discs, localisation):
        print(f"{experiment.steps.__name__}\n\n{experiment()}\n", flush=True)
