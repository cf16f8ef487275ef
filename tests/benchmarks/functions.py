"""Times the public functions beside their peers. Run as a script, under Pyodide, it prints its times as JSON."""

import json
import sys
import time
import tracemalloc
from functools import cache
from types import SimpleNamespace

import numpy as np

import limner
from limner import contour, distance, edges, io, measure, walker
from limner.grid import components, edt, filters, morphology, threshold, watershed
from limner.metrics import objects, overlap, surface
from limner.scenes import nuclei, seeded
from peers import ndi, skimage

SHAPES = {"128²": (128, 128), "512²": (512, 512), "2048²": (2048, 2048), "96³": (96, 96, 96)}
ENOUGH_SECONDS = 1


@cache
def inputs(shape):
    """Synthetic nuclei and a blob, from a seed that nothing was tuned on."""
    rng = np.random.default_rng(2027)
    tile = tuple(min(n, 512) for n in shape)
    image, labels = nuclei.nuclei(rng, tile, radius=10)
    repeats = [n // t for n, t in zip(shape, tile, strict=True)]
    image, mask = np.tile(image, repeats), np.tile(labels > 0, repeats)
    speckled = mask ^ (rng.random(shape) < 0.1)
    depth, blob = edt.distance_to(~mask), seeded.blob(shape, rng=rng)
    return SimpleNamespace(
        image=image,
        mask=mask,
        shifted=np.roll(mask, 2, 0),
        speckled=speckled,
        labels=components.label_components(mask)[0],
        coverage=limner.estimate_coverage(speckled),
        height=-depth,
        markers=components.label_components(depth > 5)[0],
        blob=blob.image,
        inside=blob.truth == 1,
        seeds=blob.seeds,
        tiff=io.write_map(image),
    )


def chan_vese(a):
    return skimage.segmentation.morphological_chan_vese(a.blob, 150, init_level_set=contour.box(a.blob.shape))


def regionprops(a):
    wanted = ("area", "centroid", "bbox", "axis_major_length", "intensity_mean", "intensity_max")
    return skimage.measure.regionprops_table(a.labels, a.image, wanted)


# name: (ours, the peer's or None)
ANY_DIMENSION = {
    "random_walker": (lambda a: limner.random_walker(a.blob, a.seeds), None),
    "minimum_cut": (lambda a: walker.minimum_cut(a.blob, a.seeds), None),
    "shortest_paths": (lambda a: walker.shortest_paths(a.blob, a.seeds), None),
    "precompute_eigenvectors": (lambda a: walker.precompute_eigenvectors(a.blob), None),
    "estimate_coverage": (lambda a: limner.estimate_coverage(a.speckled), None),
    "kernel_coverage": (lambda a: distance.kernel_coverage(a.speckled), None),
    "sdt": (lambda a: limner.sdt(a.coverage), None),
    "monte_carlo": (lambda a: distance.monte_carlo(a.coverage), None),
    "split_objects": (lambda a: limner.split_objects(a.mask), None),
    "find_objects": (lambda a: limner.find_objects(a.image), None),
    "gaussian": (lambda a: filters.gaussian(a.image, 2), lambda a: ndi.gaussian_filter(a.image, 2)),
    "box_mean": (lambda a: filters.box_mean(a.image, 9), lambda a: ndi.uniform_filter(a.image, 9)),
    "distance_to": (lambda a: edt.distance_to(a.mask), lambda a: ndi.distance_transform_edt(~a.mask)),
    "label_components": (lambda a: components.label_components(a.mask), lambda a: ndi.label(a.mask)),
    "label_components, noise": (lambda a: components.label_components(a.speckled), lambda a: ndi.label(a.speckled)),
    "fill_holes": (lambda a: morphology.fill_holes(a.mask), lambda a: ndi.binary_fill_holes(a.mask)),
    "otsu": (lambda a: threshold.otsu(a.image), lambda a: skimage.filters.threshold_otsu(a.image)),
    "watershed": (
        lambda a: watershed.watershed(a.height, a.markers, mask=a.mask),
        lambda a: skimage.segmentation.watershed(a.height, a.markers, mask=a.mask),
    ),
    "measure_objects": (lambda a: measure.measure_objects(a.labels, a.image), regionprops),
    "overlap_scores": (lambda a: overlap.overlap_scores(a.mask, a.shifted), None),
    "object_scores": (lambda a: objects.object_scores(a.labels, a.shifted), None),
    "surface_distances": (
        lambda a: surface.surface_distances(a.mask, a.shifted),
        lambda a: skimage.metrics.hausdorff_distance(a.mask, a.shifted),
    ),
    "read_image": (lambda a: limner.read_image(a.tiff), None),
    "write_labels": (lambda a: io.write_labels(a.labels, format="tiff"), None),
}
FLAT_ONLY = {
    "active_contour": (lambda a: limner.active_contour(a.blob), lambda a: a.blob.size <= 512**2 and chan_vese(a)),
    "train_prior": (lambda a: limner.train_prior([a.blob], [a.inside]), None),
    "denoise": (
        lambda a: limner.denoise(a.blob),
        lambda a: skimage.restoration.denoise_nl_means(a.blob, 5, 6, 0.09, sigma=0.15),
    ),
    "find_edges": (lambda a: edges.find_edges(a.image, smoothing=2), lambda a: skimage.feature.canny(a.image, 2)),
    "detect_edges": (lambda a: limner.detect_edges(a.blob), None),
    "write_outlines": (lambda a: io.write_outlines(a.labels), None),
}


def cases(size):
    return ANY_DIMENSION | (FLAT_ONLY if len(SHAPES[size]) == 2 else {})


def seconds(call, arrays):
    """The best of up to five runs, or NaN if the call declines by giving False."""
    times = []
    while len(times) < 5 and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        if call(arrays) is False:
            return np.nan
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(call, arrays):
    tracemalloc.start()
    call(arrays)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def native(size):
    arrays = inputs(SHAPES[size])
    for name, (ours, peer) in cases(size).items():
        row = {
            "function": name,
            "size": size,
            "native s": seconds(ours, arrays),
            "peak MB": peak_megabytes(ours, arrays),
        }
        yield row | {"peer s": seconds(peer, arrays) if peer else np.nan}


if __name__ == "__main__":
    size = sys.argv[1]
    print(json.dumps({name: seconds(ours, inputs(SHAPES[size])) for name, (ours, _) in cases(size).items()}))
