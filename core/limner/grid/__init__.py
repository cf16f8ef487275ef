"""Operations on pixel grids that several methods share. Import from the modules, one job to each."""

from limner.lazy import on_demand

__getattr__ = on_demand(__name__)
