"""Registering samples, and the pages of the detectors that come of it."""
