"""Registering samples, and the detectors that are learnt from them."""
