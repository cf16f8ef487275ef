"""The views of the answers: gates beside the image, the table and the plot in the dock, and the figure."""
