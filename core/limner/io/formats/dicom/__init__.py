"""DICOM: which files make a `series`, where its `frames` lie, their `calibration` and their `pixels`."""
