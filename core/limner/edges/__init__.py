"""Edges of noisy images: sparse code shrinkage on a learned ICA basis, then Canny's detector.

After Mendhurwar et al., *Edge-Detection in Noisy Images Using Independent Component Analysis*, 2011, whose equation
numbers the comments give. Its training phase is in `ica`, its shrinkage in `denoising`, and its last step in `canny`.
"""

from limner.edges.boundaries import boundary_weights
from limner.edges.canny import Edges, find_edges
from limner.edges.denoising.denoiser import DENOISERS, Denoised, denoise, remove_noise
from limner.edges.denoising.noise_model import estimate_noise
from limner.edges.detection import BASELINES, Detection, detect_edges
from limner.edges.gradients import DETECTORS
from limner.edges.ica.basis import Basis, dct_basis, shipped_basis
from limner.edges.ica.densities import DENSITIES
from limner.edges.ica.display import Component, describe_component, mosaic
from limner.edges.ica.training import train_basis
from limner.edges.scoring import score

__all__ = [
    "BASELINES",
    "DENOISERS",
    "DENSITIES",
    "DETECTORS",
    "Basis",
    "Component",
    "Denoised",
    "Detection",
    "Edges",
    "boundary_weights",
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
