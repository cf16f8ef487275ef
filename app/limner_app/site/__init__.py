"""Build and serve the static site. Only the standard library is imported, so this runs before anything is installed."""

from .assemble import build
from .server import serve
from .toolchain import BuildError

__all__ = ["BuildError", "build", "serve"]
