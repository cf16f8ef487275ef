"""Which results are too large for a browser tab. They stay a preview there, and nothing else asks for them."""

import math

from limner.arrays import InputError
from limner_app.state.pipeline.planning import Plan

# With the scan itself, a region of so many voxels takes about 2 GB. More are mostly a leak that a stroke will stop.
_MOST_FOUND = 32_000_000
_TOO_WIDE = (
    "what is outlined spans too much of the volume for a browser tab's memory. "
    "Hold it in with background seeds or a region, or save the project and use limner run."
)
TOO_LARGE = (
    "the full resolution needs more memory than a browser tab has. "
    "Analyse a region, or save the project and use limner run."
)


def shortage(planned: Plan) -> str:
    """Why a plan at full resolution cannot be computed in a tab, and what to do; empty if it can."""
    pixels = math.prod(planned.scene.grid.shape)
    if planned.scene.whole and pixels > _MOST_FOUND:
        return _TOO_WIDE
    if not planned.workspace.fits(pixels):
        return TOO_LARGE
    return next(filter(None, map(shortage, planned.feeds.values())), "")


def require_room(planned: Plan) -> None:
    if reason := shortage(planned):
        raise InputError(f"This cannot be done here, since {reason}")
