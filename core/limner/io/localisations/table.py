"""A table's points as they were written, and their positions in nanometres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array, InputError
from limner.io.localisations.header import PIXELS, table_unit
from limner.io.units import NANOMETRES
from limner.options import require_choice


@dataclass(frozen=True, eq=False)
class Localisations:
    """What `read_localisation_table` finds in a table.

    Attributes
    ----------
    readings : dict of (N, 2) or (N, 3) ndarray
        One (y, x[, z]) a point in the file's units, for each decimal mark that every number allows.
    doubt : str
        Why `positions` needs to be told the decimal mark; "" if it does not.
    units : tuple of str
        The unit that the header names for each of those columns, such as "nm" or "px"; "" where it names none.
    usual_units : tuple of str
        What each is taken to be in if neither the header nor the caller names a unit; "" where that is unknown.
    channels : tuple of str
        The names in the table's channel column, the one with the most points first. Empty without such a column.
    channel_index : (N,) ndarray of int, or None
        Each point's place in `channels`.
    notices : tuple of str
        Sentences on which columns were chosen and which rows were left out.
    """

    readings: dict[str, Array]
    doubt: str
    units: tuple[str, ...]
    usual_units: tuple[str, ...]
    channels: tuple[str, ...] = ()
    channel_index: Array | None = None
    notices: tuple[str, ...] = ()

    def units_with(self, unit: str | None = None) -> tuple[str, ...]:
        """The unit that `positions` reads each column in.

        Parameters
        ----------
        unit : str, optional
            The unit of columns whose header names none.

        Returns
        -------
        tuple of str
            For y, x and perhaps z. "px" is the camera's pixel, and "" a unit that is not known.
        """
        given = table_unit(unit or "")
        return tuple(named or given or usual for named, usual in zip(self.units, self.usual_units, strict=True))

    def positions(
        self,
        *,
        unit: str | None = None,
        pixel_size: float | None = None,
        decimal: str | None = None,
        axes: str | None = None,
    ) -> Array:
        """The points of every channel, in nanometres.

        Parameters
        ----------
        unit : str, optional
            The unit of columns whose header names none, such as "µm" or "px". Left out, `usual_units` hold.
        pixel_size : float, optional
            The camera's pixel in nanometres, for positions in pixels.
        decimal : {".", ","}, optional
            The decimal mark, for a table in which every number could be read either way.
        axes : {"yx", "yxz", "zyx"}, optional
            The coordinates to give, in order. Left out, they are y, x and, if the table has it, z.

        Returns
        -------
        (N, 2) or (N, 3) ndarray of float

        Examples
        --------
        >>> from limner.io import read_localisation_table
        >>> table = read_localisation_table(b"x [px],y [px],z [nm]\\n1,2,-30")
        >>> table.positions(pixel_size=130, axes="zyx").tolist()
        [[-30.0, 260.0, 130.0]]
        """
        require_choice(axes, (None, "yx", "yxz", "zyx"), "axes")
        require_choice(decimal, (None, ".", ","), "decimal")
        if self.doubt and not decimal:
            raise InputError(self.doubt)
        units = self.units_with(unit)
        columns = ["yxz".index(axis) for axis in axes or "yxz"[: len(units)]]
        if max(columns) >= len(units):
            raise InputError("The table has no z column.")
        scales = [_nanometres(units[at], pixel_size) for at in columns]
        points = self.readings.get(decimal or "", next(iter(self.readings.values()))).take(columns, axis=1)
        points *= scales
        return points

    def in_channel(self, channel: str | int) -> Array:
        """Which points belong to one channel.

        Parameters
        ----------
        channel : str or int
            One of `channels`: what the table calls it, not its place among them.

        Returns
        -------
        (N,) ndarray of bool

        Examples
        --------
        >>> from limner.io import read_localisation_table
        >>> read_localisation_table(b"channel,x,y\\n647,1,2\\n561,3,4").in_channel(561).tolist()
        [False, True]
        """
        if str(channel) not in self.channels:
            raise InputError(f"The table has no channel {str(channel)!r}. It has {self.describe_channels()}.")
        return np.asarray(self.channel_index) == self.channels.index(str(channel))

    def describe_channels(self) -> str:
        """The first few `channels`, for a sentence."""
        more = ", …" if len(self.channels) > 6 else ""
        return ", ".join(map(repr, self.channels[:6])) + more or "no channel column"


def _nanometres(unit: str, pixel_size: float | None) -> float:
    if not unit:
        raise InputError("x and y are in camera pixels, and z names no unit: it may be pixels or nm. Give its unit.")
    if unit != PIXELS:
        if unit not in NANOMETRES:
            raise InputError(f"The unit {unit!r} is unknown. Use nm, µm or px.")
        return NANOMETRES[unit]
    if pixel_size is None:
        raise InputError("The positions are in camera pixels. Give the camera's pixel size in nanometres.")
    if not 0 < pixel_size < np.inf:
        raise InputError(f"The pixel size must be a positive number of nanometres; got {pixel_size}.")
    return pixel_size
