"""Units of length, as files spell them."""

NANOMETRES = {"pm": 1e-3, "Å": 0.1, "nm": 1.0, "µm": 1e3, "mm": 1e6, "cm": 1e7, "inch": 2.54e7, "m": 1e9}

_SPELLINGS = {
    "µm": ("um", "μm", "micron", "microns", "micrometer", "micrometre", "micrometers", "micrometres"),
    "nm": ("nm", "nanometer", "nanometre", "nanometers", "nanometres"),
    "mm": ("mm", "millimeter", "millimetre"),
    "m": ("meter", "metre"),
    "inch": ("in", "inches"),
    None: ("", "px", "pix", "pixel", "pixels", "unknown"),
}


def unit_name(text: str) -> str | None:
    """The usual symbol for a unit; None for pixels; other text as it is."""
    text = text.strip()
    return next((name for name, spellings in _SPELLINGS.items() if text.casefold() in spellings), text)


def convert(length: float, unit: str | None, target: str | None) -> float | None:
    """`length` in the `target` unit, or None if the two units cannot be compared."""
    if unit == target:
        return length
    return length * NANOMETRES[unit] / NANOMETRES[target] if unit in NANOMETRES and target in NANOMETRES else None
