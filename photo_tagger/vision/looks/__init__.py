"""Describing clothes and coats."""
