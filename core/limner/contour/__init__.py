"""An active contour with a learned distribution prior, after Dai, Zhou and Guo (2020)."""

from limner.contour.options import MODES, SCHEMES
from limner.contour.prior.model import Distributions
from limner.contour.prior.training import Prior, train_prior
from limner.contour.result import ContourResult, Frame
from limner.contour.segment import active_contour
from limner.contour.starts import box, ellipse

__all__ = [
    "MODES",
    "SCHEMES",
    "ContourResult",
    "Distributions",
    "Frame",
    "Prior",
    "active_contour",
    "box",
    "ellipse",
    "train_prior",
]
