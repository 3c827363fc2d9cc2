"""Detectors made of deformable parts. The code that runs one is in `vision.parts`."""
