"""Results as the bytes of a file: images, and ImageJ outlines."""
