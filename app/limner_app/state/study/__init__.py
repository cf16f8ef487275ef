"""One pipeline on many images: listing them, computing each, and gathering the results. ``limner run`` uses it too."""
