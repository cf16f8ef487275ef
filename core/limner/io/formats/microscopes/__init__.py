"""The files of microscopes: Zeiss's `czi`, Leica's `lif`, Nikon's `nd2`, and `mrc` from electron microscopes."""
