"""How the files in ``edges/data`` are made. Nothing here runs when an image is denoised."""
