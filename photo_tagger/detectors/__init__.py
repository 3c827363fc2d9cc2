"""Detectors learnt from a few samples."""
