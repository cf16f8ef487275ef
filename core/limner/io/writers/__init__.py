"""Results as the bytes of a file: images, outlines, annotations, meshes, figures and plots."""
