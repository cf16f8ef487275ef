"""Masks, seeds and label images, however they were saved."""
