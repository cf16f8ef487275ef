"""Training of the U-Net that gives the coverage of objects in a raw image or a mask.

A field is made in three stages: objects from the Data Science Bowl or from `shapes`; an `appearance`, such as a
stain; and a `camera` with its faults. `fields` turns it into inputs and targets, and ``__main__`` fits the `model`.
"""
