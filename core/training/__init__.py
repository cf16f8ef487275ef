"""PyTorch scripts that make the shipped weights. They are in neither the wheel nor the page."""
