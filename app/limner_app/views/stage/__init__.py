"""The middle of the page: the image, what is drawn over it, and the bars around it."""
