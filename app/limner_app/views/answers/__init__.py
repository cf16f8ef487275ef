"""The views of the answers: figures and gates beside the image, sweeps, and the table and the plot in the dock."""
