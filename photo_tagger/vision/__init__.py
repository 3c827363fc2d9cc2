"""Pixels in, boxes and descriptors out. One method a module."""
