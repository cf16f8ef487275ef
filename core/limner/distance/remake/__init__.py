"""How the networks in ``distance/data`` are made. Nothing here runs when an image is segmented."""
