"""Drawn people, lifelike enough in outline for the edgelet detectors."""

import cv2
import numpy as np

from photo_tagger.geometry import Box

SKIN, HAIR = (205, 155, 125), (45, 30, 25)


def backdrop(width=640, height=480, seed=0):
    blotches = np.random.default_rng(seed).integers(175, 215, (6, 8, 3), np.uint8)
    return cv2.resize(blotches, (width, height), interpolation=cv2.INTER_CUBIC)


def draw_person(pixels, middle, crown, tall, shirt=(170, 30, 40), trousers=(30, 40, 80)):
    """A figure seen from behind, placed in fractions of the picture. Returns its box, not clipped."""
    height, width = pixels.shape[:2]
    unit = tall * height

    def at(x, y):
        return round(middle * width + x * unit), round(crown * height + y * unit)

    def limb(start, end, thickness, colour):
        cv2.line(pixels, at(*start), at(*end), colour, round(thickness * unit), cv2.LINE_AA)

    limb((0, 0.1), (0, 0.18), 0.05, SKIN)
    limb((0, 0.05), (0, 0.08), 0.1, HAIR)
    for side in (-1, 1):
        limb((side * 0.05, 0.52), (side * 0.055, 0.72), 0.09, trousers)
        limb((side * 0.055, 0.72), (side * 0.06, 0.965), 0.065, trousers)
        limb((side * 0.135, 0.36), (side * 0.135, 0.51), 0.04, SKIN)
        limb((side * 0.105, 0.21), (side * 0.135, 0.37), 0.055, shirt)
        half = [(0, 0.15), (0.04, 0.15), (0.11, 0.185), (0.095, 0.36), (0.1, 0.5), (0, 0.5)]
        cv2.fillPoly(pixels, [np.array([at(side * x, y) for x, y in half])], shirt, cv2.LINE_AA)
    half_width = 0.16 * unit / width
    return Box(middle - half_width, crown, middle + half_width, crown + tall)
