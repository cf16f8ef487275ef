"""Declaring parameters. Default, bounds, label and help are stated once, and the controls are made from them."""

import math
import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self, TypedDict, Unpack

import param

from limner.arrays import InputError

When = Callable[[Any, Any], object]
Offer = Callable[[Any], Any]


@dataclass(frozen=True)
class Control:
    """How a parameter is offered. Its subject is what its settings apply to: a `Source`, or a workspace's `Scene`.

    Attributes
    ----------
    unit : shown after the value. "px" and "px²" are pixels of the full image, and scale with a reduced copy
    advanced : whether it is folded away; or, given the settings, whether it is now
    when : given the settings and the subject, whether it applies now
    log : whether its slider moves by ratios
    offer : given the subject, the (low, high) of a slider or the {name: value} of a choice, where these vary
    strict : whether a typed value has to lie within the `offer`, as the number of a frame does
    """

    kind: Literal["slider", "field", "choice", "switch"]
    unit: str = ""
    advanced: bool | Callable[[Any], bool] = False
    when: When | None = None
    log: bool = False
    offer: Offer | None = None
    strict: bool = False


class _Offered(TypedDict, total=False):
    unit: str
    advanced: bool | Callable[[Any], bool]
    when: When
    log: bool
    offer: Offer
    strict: bool


def slider(
    label: str,
    default: float | None,
    bounds: tuple[float | None, float | None],
    doc: str,
    *,
    step: float | None = None,
    **control: Unpack[_Offered],
) -> Any:
    """A number, which is whole if `step` is an int. A default of None means "choose for me"."""
    kind = param.Integer if isinstance(step, int) else param.Number
    return kind(default=default, bounds=bounds, step=step, label=label, doc=doc, **_meta("slider", control))


def field(label: str, default: float | None, bounds: tuple[float, float], doc: str, **control: Unpack[_Offered]) -> Any:
    """A number that is typed."""
    return param.Number(default=default, bounds=bounds, label=label, doc=doc, **_meta("field", control))


def choice(label: str, options: Mapping[str, Hashable], doc: str, **control: Unpack[_Offered]) -> Any:
    """One of `options`, by its plain name; the first is the default."""
    first, fixed = next(iter(options.values())), "offer" not in control
    return param.Selector(
        objects=dict(options), default=first, check_on_set=fixed, label=label, doc=doc, **_meta("choice", control)
    )


def switch(label: str, default: bool, doc: str, **control: Unpack[_Offered]) -> Any:
    return param.Boolean(default=default, label=label, doc=doc, **_meta("switch", control))


def _meta(kind: Any, control: _Offered) -> dict[str, Any]:
    return {"metadata": {"control": Control(kind, **control)}}


def slid_value(parameter: Any, position: float) -> float:
    """The value of a slider's `parameter` when its handle is at a `position`."""
    value = float(f"{10 ** min(position, 300):.3g}") if parameter.metadata["control"].log else position
    return rounded(parameter, value)


def rounded(parameter: Any, value: float) -> float:
    return round(value) if isinstance(parameter, param.Integer) else float(f"{value:.6g}")


def typed_number(text: str, label: str) -> float | None:
    """The number that was typed into the field `label`, with a decimal point or comma; None if it is empty."""
    text = text.strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{label}: {text} could be {text.replace(',', '.')} or {text.replace(',', '')}. Type one.")
    if not re.fullmatch(r"([+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?)?", text):
        raise InputError(f"{label} takes a number, such as 0.65, and “{text}” is not one.")
    if text and not math.isfinite(float(text.replace(",", "."))):
        raise InputError(f"{label} cannot be as large as {text}.")
    return float(text.replace(",", ".")) if text else None


def _refusal(parameter: Any, value: object) -> str:
    low, high = getattr(parameter, "bounds", None) or (None, None)
    shown = f"{value:g}" if isinstance(value, float) else repr(value)
    reach = "" if low is None else f" It is at least {low:g}" + ("." if high is None else f" and at most {high:g}.")
    return f"{parameter.label} cannot be {shown}.{reach}"


class Settings(param.Parameterized):
    """A set of declared parameters, whose values the document holds."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Any]:
        return {name: cls.param[name] for name in cls.param if name != "name"}

    @classmethod
    @cache
    def controls(cls) -> dict[str, Control]:
        declared = cls.declared().items()
        return {name: parameter.metadata["control"] for name, parameter in declared if parameter.metadata}

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Settings from stored `values`, which may have come from any file."""
        settings = cls()
        for name, value in values.items():
            if name not in cls.declared():
                raise InputError(f"There is no parameter called {name!r}.")
            try:
                if not isinstance(value, str | int | None) and not (isinstance(value, float) and math.isfinite(value)):
                    raise ValueError(value)
                setattr(settings, name, value)
            except ValueError:
                raise InputError(_refusal(cls.param[name], value)) from None
        return settings

    @classmethod
    def upgraded(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """The present form of `values` that an earlier release stored. Present ones must pass through unchanged."""
        return values

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}

    def applies(self, name: str, subject: object) -> bool:
        when = self.controls()[name].when
        return when is None or bool(when(self, subject))

    def is_advanced(self, name: str) -> bool:
        advanced = self.controls()[name].advanced
        return advanced(self) if callable(advanced) else advanced
