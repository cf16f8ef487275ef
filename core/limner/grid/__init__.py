"""Operations on pixel grids that several methods share. Import from the modules, one job to each."""
