"""The prior of slide 48: evidence of each pixel's label from what it looks like."""
