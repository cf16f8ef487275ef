"""Linear systems and shortest paths on weighted graphs (slide 38). Nothing here knows of seeds or intensities."""
