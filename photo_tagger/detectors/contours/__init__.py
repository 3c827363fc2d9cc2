"""Detectors made of contour fragments."""
