"""Edges of noisy images: sparse code shrinkage on a learned ICA basis, then Canny's detector.

After Mendhurwar et al., *Edge-Detection in Noisy Images Using Independent Component Analysis*, 2011, whose equation
numbers the comments give.
"""

from limner.edges.basis import Basis, dct_basis, shipped_basis
from limner.edges.denoising import DENOISERS, Denoised, denoise, remove_noise
from limner.edges.densities import DENSITIES
from limner.edges.detection import Detection, detect_edges
from limner.edges.display import Component, describe_component, mosaic
from limner.edges.finding import Edges, find_edges
from limner.edges.gradients import DETECTORS
from limner.edges.preparation import estimate_noise
from limner.edges.scoring import score
from limner.edges.training import train_basis

__all__ = [
    "DENOISERS",
    "DENSITIES",
    "DETECTORS",
    "Basis",
    "Component",
    "Denoised",
    "Detection",
    "Edges",
    "dct_basis",
    "denoise",
    "describe_component",
    "detect_edges",
    "estimate_noise",
    "find_edges",
    "mosaic",
    "remove_noise",
    "score",
    "shipped_basis",
    "train_basis",
]
