"""Makes the shipped ICA basis and the denoiser's network: ``python -m training.edges --help``."""
