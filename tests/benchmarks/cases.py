"""A call of every public function, with the call that does the same in SciPy, scikit-image or OpenCV.

A case's name starts with its function's; `tests/core/test_every_function.py` checks that none is missing.
"""

import math

import numpy as np

import limner
from limner import contour, distance, edges, features, io, measure, objects, strokes, walker
from limner.grid import colour, components, edt, filters, morphology, resample, threshold, watershed
from limner.metrics import distance as errors
from limner.metrics import fidelity, overlap, surface
from limner.metrics.edges import edge_scores
from limner.metrics.objects import object_f1, object_scores
from limner.scenes.noise import add_noise
from peers import cv2, ndi, skimage

RULES = [measure.Rule("pixels", ">=", 200), measure.Rule("mean", ">=", 0.5, "positive")]
ACROSS = strokes.Stroke(1, 9, [(0, 0), (40, 30), (2000, 2000)])


def chan_vese(a):
    return skimage.segmentation.morphological_chan_vese(a.blob, 150, init_level_set=contour.box(a.shape))


def textbook_walker(a):
    return skimage.segmentation.random_walker(a.blob, a.seeds, beta=90 * a.blob.std(), mode="cg_mg")


def regionprops(a):
    wanted = ("area", "centroid", "bbox", "axis_major_length", "intensity_mean", "intensity_max")
    wanted += ("solidity", "feret_diameter_max") if len(a.shape) == 2 else ()
    return skimage.measure.regionprops_table(a.labels, a.image, wanted)


def slab(mask):
    return mask.reshape(-1, *mask.shape[-2:])


def marching_cubes(a):
    return skimage.measure.marching_cubes(np.pad(slab(a.inside), 1), 0.5)


def every_feature(a):
    bank = features.filter_bank(a.image)
    return [bank.image(index) for index in range(len(bank.features))]


def as_bytes(image):
    return (255 * image.clip(0, 1)).astype(np.uint8)


def opencv_watershed(a):
    """It floods by the differences between neighbours, in 8-bit colour, and takes no mask."""
    return cv2.watershed(np.dstack([a.bytes8] * 3), np.where(a.mask, a.markers, a.markers.max() + 1).astype(np.int32))


def if_small(peer):
    """Leave out a peer that would take minutes."""
    return lambda a: math.prod(a.shape) <= 512**2 and peer(a)


def on(name, ours, peer=None, shapes=()):
    """Cases of a function of one array, for each of the named inputs."""

    def bound(call, shape):
        return call and (lambda a: call(getattr(a, shape)))

    return {f"{name}, {shape}": (bound(ours, shape), bound(peer, shape)) for shape in shapes}


def flood(height, markers):
    return (
        lambda a: watershed.watershed(getattr(a, height), getattr(a, markers)),
        lambda a: skimage.segmentation.watershed(getattr(a, height), getattr(a, markers)),
    )


def ball(a):
    return ndi.generate_binary_structure(len(a.shape), 2)


# name: ours, or (ours, the peer's)
ANY_DIMENSION = {
    "random_walker": lambda a: limner.random_walker(a.blob, a.seeds),
    "random_walker, textbook": (
        lambda a: limner.random_walker(a.blob, a.seeds, weights="gaussian", beta=90, prior=0),
        if_small(textbook_walker),
    ),
    "random_walker, no seeds": lambda a: limner.random_walker(a.blob, None, appearance=a.appearance),
    "find_region": lambda a: walker.find_region(slab(a.blob), slab(a.seeds)),
    "learn_appearance": lambda a: walker.learn_appearance(a.blob, a.seeds),
    "grow_objects": (
        lambda a: limner.grow_objects(a.labels, a.image, distance=8),
        lambda a: skimage.segmentation.expand_labels(a.labels, 8),  # By distance alone: it does not read the image.
    ),
    "stained_area": lambda a: measure.stained_area(a.labels, a.image),
    "measure_cells": lambda a: measure.measure_cells(a.markers, a.labels, a.bytes8),
    "minimum_cut": lambda a: walker.minimum_cut(a.blob, a.seeds),
    "shortest_paths": lambda a: walker.shortest_paths(a.blob, a.seeds),
    "precompute_eigenvectors": lambda a: walker.precompute_eigenvectors(a.blob),
    "release_walkers": lambda a: walker.release_walkers(a.blob, a.seeds, [n // 3 for n in a.shape], rng=0),
    "estimate_coverage": lambda a: limner.estimate_coverage(a.speckled),
    "fit_coverage": lambda a: distance.fit_coverage(a.mask),
    "kernel_coverage": lambda a: distance.kernel_coverage(a.speckled),
    "kernel_density": lambda a: distance.kernel_density(a.speckled),
    "soft_threshold": lambda a: distance.soft_threshold(a.soft),
    "uniform_coverage": lambda a: distance.uniform_coverage(a.mask),
    "sdt": lambda a: limner.sdt(a.coverage),
    "distance_maps": lambda a: distance.distance_maps(a.soft),
    "distance_distribution": lambda a: distance.distance_distribution(a.coverage, a.centre),
    "monte_carlo": lambda a: distance.monte_carlo(a.coverage),
    "realisation": lambda a: distance.realisation(a.coverage),
    "rival_distance": lambda a: distance.rival_distance(a.speckled, method="k-distance"),
    "rasterise": lambda a: distance.rasterise(a.points, pixel_size=1000 / a.shape[0]),
    "find_foreground": lambda a: distance.find_foreground(a.image),
    "point_coverage": lambda a: distance.point_coverage(a.speckled),
    "learned_coverage": lambda a: distance.learned_coverage(a.image),
    "kernel_depth": lambda a: distance.kernel_depth(a.mask),
    "split_coverage": lambda a: distance.split_coverage(distance.learned_coverage(a.image)),
    "split_objects": lambda a: limner.split_objects(a.mask),
    "find_objects": lambda a: limner.find_objects(a.image),
    "speck_size": lambda a: distance.speck_size(a.labels),
    "filter_objects": (
        lambda a: distance.filter_objects(a.labels, keep_border=False),
        lambda a: skimage.segmentation.relabel_sequential(skimage.segmentation.clear_border(a.labels)),
    ),
    "add_noise": (lambda a: add_noise(a.image), lambda a: skimage.util.random_noise(a.image)),
    "measure_objects": (lambda a: measure.measure_objects(a.labels, a.image), regionprops),
    "add_classes": lambda a: objects.add_classes(a.measured, a.labels, a.mask, objects.Classes()),
    "add_ratios": lambda a: measure.add_ratios(a.measured, [("max", "mean")]),
    "apply_rules": lambda a: measure.apply_rules(a.measured, RULES),
    "keep_objects": lambda a: measure.keep_objects(a.labels, measure.apply_rules(a.measured, RULES)),
    "pool_objects": lambda a: measure.pool_objects(a.study),
    "summarise_images": lambda a: measure.summarise_images(a.study),
    "summarise_conditions": lambda a: measure.summarise_conditions(measure.summarise_images(a.study)),
    "surface_mesh": (lambda a: measure.surface_mesh(slab(a.inside)), marching_cubes),
    "write_mesh": lambda a: io.write_mesh(a.mesh),
    "delete_objects": lambda a: measure.delete_objects(a.labels, a.stroke),
    "merge_objects": lambda a: measure.merge_objects(a.labels, a.stroke),
    "split_objects_along": lambda a: measure.split_objects_along(a.labels, a.stroke),
    "connected_objects": (lambda a: objects.connected_objects(a.labels), lambda a: skimage.measure.label(a.labels)),
    "overlap_scores": lambda a: overlap.overlap_scores(a.mask, a.shifted),
    "label_scores": lambda a: overlap.label_scores(a.seeds, a.truth),
    "error_map": lambda a: overlap.error_map(a.mask, a.shifted),
    "object_scores": lambda a: object_scores(a.labels, a.shifted),
    "object_f1": lambda a: object_f1(a.labels, a.markers),
    "surface_distances": (
        lambda a: surface.surface_distances(a.mask, a.shifted),
        lambda a: skimage.metrics.hausdorff_distance(a.mask, a.shifted),
    ),
    "absolute_error": lambda a: errors.absolute_error(a.image, a.height),
    "mean_absolute_error": lambda a: errors.mean_absolute_error(a.image, a.height),
    "maximum_error": lambda a: errors.maximum_error(a.image, a.height),
    "rms_error": (
        lambda a: fidelity.rms_error(a.blob, a.image),
        lambda a: skimage.metrics.mean_squared_error(a.blob, a.image),
    ),
    "snr": lambda a: fidelity.snr(a.blob, a.image),
    "psnr": (
        lambda a: fidelity.psnr(a.blob, a.image, data_range=1),
        lambda a: skimage.metrics.peak_signal_noise_ratio(a.image, a.blob, data_range=1),
    ),
    "identify": lambda a: io.identify(a.tiff),
    "check_file_size": lambda a: io.check_file_size(len(a.tiff)),
    "read_channels": lambda a: io.read_channels([a.tiff, a.tiff]),
    "group_channels": lambda a: io.group_channels(
        f"field{n}_w{c}.tif" for n in range(len(a.tiff) // 1000) for c in "12"
    ),
    "read_image, TIFF": lambda a: limner.read_image(a.tiff),
    "read_labels": lambda a: limner.read_labels(a.label_file),
    "read_label_image": lambda a: io.read_label_image(a.label_file),
    "read_localisation_table": lambda a: io.read_localisation_table(a.table),
    "read_localisations": lambda a: io.read_localisations(a.table),
    "contrast_limits": (lambda a: io.contrast_limits(a.image), lambda a: np.percentile(a.image, (0.1, 99.9))),
    "objects_within": lambda a: measure.objects_within(a.labels, a.inside),
    "add_counts": lambda a: measure.add_counts(measure.measure_objects(a.labels), a.labels, a.labels),
    "add_parents": lambda a: measure.add_parents(measure.measure_objects(a.labels), a.labels, a.inside),
    "composite": lambda a: io.composite(io.Image(np.stack([a.image, a.blob], -1), channel_axis=-1)),
    "default_channel": lambda a: io.default_channel(io.Image(np.stack([a.image, a.blob], -1), channel_axis=-1)),
    "max_projection": lambda a: io.max_projection(io.Image(np.stack([a.image, a.blob], -1), channel_axis=-1)),
    "write_labels": lambda a: io.write_labels(a.labels, format="tiff"),
    "write_map": lambda a: io.write_map(a.image),
}
FLAT = {
    "active_contour": (lambda a: limner.active_contour(a.blob), if_small(chan_vese)),
    "active_contour, prior": lambda a: limner.active_contour(a.blob, None, a.prior),
    "train_prior": lambda a: limner.train_prior([a.blob], [a.inside]),
    "box": lambda a: contour.box(a.shape),
    "ellipse": lambda a: contour.ellipse(a.shape),
    "estimate_noise": lambda a: edges.estimate_noise(a.blob),
    "denoise": (
        lambda a: limner.denoise(a.blob),
        lambda a: skimage.restoration.denoise_nl_means(a.blob, 5, 6, 0.09, sigma=0.15),
    ),
    "denoise, beside OpenCV": (
        lambda a: limner.denoise(a.blob),
        lambda a: cv2.fastNlMeansDenoising(as_bytes(a.blob), h=35),
    ),
    "remove_noise, paper": lambda a: edges.remove_noise(a.blob, method="paper"),
    "find_edges": (lambda a: edges.find_edges(a.image, smoothing=2), lambda a: skimage.feature.canny(a.image, 2)),
    "boundary_weights": lambda a: edges.boundary_weights(a.image),
    "detect_edges": lambda a: limner.detect_edges(a.blob),
    "score": lambda a: edges.score(a.image, a.blob, a.mask),
    "edge_scores": lambda a: edge_scores(a.mask, a.shifted),
    "ssim": (
        lambda a: fidelity.ssim(a.blob, a.image, data_range=1),
        lambda a: skimage.metrics.structural_similarity(a.blob, a.image, data_range=1),
    ),
    "train_basis, 5 iterations": lambda a: edges.train_basis([a.image], patches=5000, iterations=5),
    "shipped_basis": lambda a: edges.shipped_basis(),
    "dct_basis": lambda a: edges.dct_basis(),
    "mosaic": lambda a: edges.mosaic(edges.shipped_basis()),
    "describe_component": lambda a: edges.describe_component(edges.shipped_basis(), 0),
    "paint": lambda a: strokes.paint(a.shape, [ACROSS]),
    "inherit_classes": lambda a: objects.inherit_classes(a.labels, a.mask),
    "correct_objects": lambda a: objects.correct_objects(a.labels, [objects.Correction("split", ACROSS)]),
    "read_image, PNG": lambda a: limner.read_image(a.png),
    "write_picture": lambda a: io.write_picture(a.bytes8),
    "write_coco": lambda a: io.write_coco([("a.png", a.labels, None)]),
    "write_yolo": lambda a: io.write_yolo([("a.png", a.labels, None)]),
    "write_geojson": lambda a: io.write_geojson(a.labels),
    "write_figure": lambda a: io.write_figure(a.bytes8, [(a.labels, ["#e69f00"])], width=200, unit="px"),
    "write_plot": lambda a: io.write_plot(measure.summarise_images(a.study), "objects"),
    "write_outlines": lambda a: io.write_outlines(a.labels),
}
# These take any dimension, and do not check their input.
KERNELS = {
    "gaussian": (lambda a: filters.gaussian(a.image, 2), lambda a: ndi.gaussian_filter(a.image, 2)),
    "gaussian, wide": (lambda a: filters.gaussian(a.image, 16), lambda a: ndi.gaussian_filter(a.image, 16)),
    "box_mean": (lambda a: filters.box_mean(a.image, 9), lambda a: ndi.uniform_filter(a.image, 9)),
    "local_maximum": (lambda a: morphology.local_maximum(a.image, 4), lambda a: ndi.maximum_filter(a.image, 9)),
    "distance_to": (lambda a: edt.distance_to(a.mask), lambda a: ndi.distance_transform_edt(~a.mask)),
    "nearest_index": (
        lambda a: edt.nearest_index(a.mask),
        lambda a: ndi.distance_transform_edt(~a.mask, return_distances=False, return_indices=True),
    ),
    **on("label_components", components.label_components, lambda mask: ndi.label(mask), ["mask", "speckled"]),
    "dilate": (lambda a: morphology.dilate(a.mask, 1.5), lambda a: ndi.binary_dilation(a.mask, ball(a))),
    "erode": (lambda a: morphology.erode(a.mask, 1.5), lambda a: ndi.binary_erosion(a.mask, ball(a))),
    "opening": (lambda a: morphology.opening(a.mask, 1.5), lambda a: ndi.binary_opening(a.mask, ball(a))),
    "closing": (lambda a: morphology.closing(a.mask, 1.5), lambda a: ndi.binary_closing(a.mask, ball(a))),
    "fill_holes": (lambda a: morphology.fill_holes(a.mask), lambda a: ndi.binary_fill_holes(a.mask)),
    "boundary": (lambda a: morphology.boundary(a.labels), lambda a: skimage.segmentation.find_boundaries(a.labels)),
    "otsu": (lambda a: threshold.otsu(a.image), lambda a: skimage.filters.threshold_otsu(a.image)),
    "watershed": (
        lambda a: watershed.watershed(a.height, a.markers, mask=a.mask),
        lambda a: skimage.segmentation.watershed(a.height, a.markers, mask=a.mask),
    ),
    "filter_bank": (
        every_feature,
        lambda a: skimage.feature.multiscale_basic_features(a.image, sigma_min=1, sigma_max=16, workers=1),
    ),
    "shrink": (
        lambda a: resample.shrink(a.image, (4,) * len(a.shape)),
        lambda a: skimage.transform.downscale_local_mean(a.image, 4),
    ),
    "to_lab": (lambda a: colour.to_lab(a.rgb), lambda a: skimage.color.rgb2lab(a.rgb, channel_axis=0)),
    "to_grey": (lambda a: colour.to_grey(a.rgb), lambda a: skimage.color.rgb2gray(a.rgb, channel_axis=0)),
}
HARD = ("spiral", "point", "noise")
HARD_SHAPES = {
    **on("distance_to", edt.distance_to, lambda mask: ndi.distance_transform_edt(~mask), HARD),
    **on("label_components", components.label_components, lambda mask: ndi.label(mask), HARD),
    **on("fill_holes", morphology.fill_holes, None, HARD),
    **on("sdt", lambda mask: limner.sdt(0.5 * mask), None, HARD),
    **on("split_objects", limner.split_objects, None, HARD),
    **on("measure_objects", lambda mask: measure.measure_objects(components.label_components(mask)[0]), None, HARD),
    **on(
        "find_edges",
        lambda image: edges.find_edges(image, smoothing=1),
        lambda image: skimage.feature.canny(image, 1),
        ("spiral", "grain", "plateau"),
    ),
    "watershed, beside OpenCV": (KERNELS["watershed"][0], opencv_watershed),
    **{f"watershed, {height}": flood(height, "corners") for height in ("spiral", "grain", "plateau")},
}


def cases(ndim):
    """name: (ours, the peer's or None), for images of `ndim` axes."""
    chosen = ANY_DIMENSION | KERNELS | (FLAT | HARD_SHAPES if ndim == 2 else {})
    return {name: case if isinstance(case, tuple) else (case, None) for name, case in chosen.items()}
