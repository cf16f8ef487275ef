"""Images and volumes that are too large to solve whole: a band around the boundaries, or a box around the seeds."""
