"""Tables of single-molecule positions, as localisation software and spreadsheets save them."""

from limner.io.localisations.reader import read_localisation_table, read_localisations
from limner.io.localisations.table import Localisations

__all__ = ["Localisations", "read_localisation_table", "read_localisations"]
