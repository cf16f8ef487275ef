"""The peers, imported on first use, so that a test module that names them still loads under Pyodide."""

from importlib import import_module


class _Lazy:
    def __init__(self, name):
        self._name = name

    def __getattr__(self, attribute):
        if attribute.startswith("_"):  # pytest probes every module-level object while it collects.
            raise AttributeError(attribute)
        return getattr(import_module(self._name), attribute)


scipy, ndi, skimage = _Lazy("scipy"), _Lazy("scipy.ndimage"), _Lazy("skimage")
cv2 = _Lazy("cv2")  # Only the benchmarks have OpenCV.
