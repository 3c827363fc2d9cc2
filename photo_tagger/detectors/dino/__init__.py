"""Detectors on DINOv2: its patch tokens locate things, and its class token says what they are."""
