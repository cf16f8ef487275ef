"""Under Pyodide: import and exercise the libraries before their memory is saved. The build appends the call."""

import gc
import json
import sys
import types
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

LAZY_IN_LIBRARIES = (
    *("numpy.fft", "numpy.ma", "numpy.random", "encodings.cp437", "encodings.ascii"),
    *("importlib.readers", "importlib.resources._adapters"),
)
UNUSED_IN_PANEL = {
    "panel": "template",
    "panel.pane": "deckgl echarts equation holoviews media perspective plotly streamz textual vega vizzu vtk",
    "panel.widgets": "codeeditor debugger file_selector misc player speech_to_text terminal text_to_speech texteditor",
}


class Deferred(types.ModuleType):
    """Holds a module's place, and imports it when anything but the given attributes is asked for."""

    def __init__(self, name: str, **known: object) -> None:
        super().__init__(name)
        vars(self).update(known)
        sys.modules[name] = self

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__") and attribute != "__path__":
            raise AttributeError(attribute)
        for name, module in list(sys.modules.items()):
            if isinstance(module, Deferred) and name.split(".")[0] == self.__name__.split(".")[0]:
                del sys.modules[name]
        return getattr(import_module(self.__name__), attribute)


def defer_unused() -> None:
    """Panel and Bokeh import these without using them. Each would add to the download."""
    for name in ("yaml", "panel.chat", "panel.pipeline", "numpy._core._add_newdocs"):
        Deferred(name)
    Deferred("unittest", mock=Deferred("unittest.mock", Mock=type("Mock", (), {})))
    # Both ask Narwhals whether each value is a series or a frame, but the page has no library of data frames.
    never = dict.fromkeys(("is_into_series", "is_into_dataframe"), lambda value: False)
    versions = {
        name: Deferred(
            f"narwhals.stable.{name}", dependencies=Deferred(f"narwhals.stable.{name}.dependencies", **never)
        )
        for name in ("v1", "v2")
    }
    Deferred("narwhals", stable=Deferred("narwhals.stable", **versions))


def import_panel() -> None:
    """Import Panel without the components that the page is unlikely to use. Each is imported when first named."""

    class Promises(types.ModuleType):
        def __getattr__(self, attribute: str) -> Any:
            if attribute.startswith("__"):
                raise AttributeError(attribute)
            return self

    def keep_promise(promised: dict[str, str], attribute: str) -> Any:
        if attribute not in promised:
            raise AttributeError(attribute)
        module = import_module(promised[attribute])
        return module if module.__name__.endswith(f".{attribute}") else getattr(module, attribute)

    unused = [f"{package}.{name}" for package, names in UNUSED_IN_PANEL.items() for name in names.split()]
    sys.modules.update({name: Promises(name) for name in unused})
    import_module("panel")
    for name in unused:
        del sys.modules[name]
    for package in UNUSED_IN_PANEL:
        names = vars(sys.modules[package])
        promised = {name: names.pop(name).__name__ for name in list(names) if isinstance(names[name], Promises)}
        names["__getattr__"] = partial(keep_promise, promised)


def exercise(pn: Any, bokeh: Any, np: Any) -> None:
    """Render a throwaway page, for the imports and class caches that a first render sets off."""
    models = import_module("bokeh.models")
    plot, source = models.Plot(), models.ColumnDataSource({"image": [np.zeros((1, 1), np.uint32)], "x": [0]})
    plot.add_glyph(source, models.ImageRGBA(image="image", x="x", y=0, dw=1, dh=1))
    plot.add_glyph(source, models.Line(x="x", y="x"))
    kinds = ("Button", "Checkbox", "FloatInput", "FloatSlider", "IntSlider", "MenuButton", "RadioButtonGroup", "Select")
    page = pn.Column(pn.Row(*(getattr(pn.widgets, kind)() for kind in kinds)), pn.pane.HTML(""), pn.pane.Bokeh(plot))
    document = bokeh.document.Document()
    pn.state._inline_stylesheets[document] = {}
    root = page.get_root(document)
    document.add_root(root)
    document.to_json()
    page._cleanup(root)
    pn.state._views.clear()
    pn.state._inline_stylesheets.clear()


def warm_up(names: list[str]) -> str:
    """Returns, as JSON, the files of all the modules that are now in memory."""
    # Panel's own bridge holds JavaScript objects, which cannot be saved. limner_app.worker takes its place.
    stand_in: Any = sys.modules.setdefault("panel.io.pyodide", types.ModuleType("panel.io.pyodide"))
    stand_in.serve = None
    defer_unused()
    import_panel()
    exercise(*(import_module(name) for name in ("panel", "bokeh", "numpy")))
    for name in (*LAZY_IN_LIBRARIES, *names):
        with suppress(ImportError):  # The import will fail again where it stands, with a better traceback.
            import_module(name)
    gc.collect()
    gc.freeze()
    modules = [module for module in sys.modules.values() if isinstance(module, types.ModuleType)]
    return json.dumps([vars(module).get("__file__") for module in modules])
