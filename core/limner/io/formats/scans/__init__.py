"""Volumes with a place in a scanner: `nifti`, its `relatives` Analyze and MGH, `nrrd`, and Slicer's `segments`."""
