"""Masks from boxes, and fragments of outline from masks."""

import cv2
import numpy as np

from photo_tagger.detectors.contours.chamfer import directions, edges, gradients, orientation_bins
from photo_tagger.geometry import Box
from photo_tagger.vision.pixels import cut

MOST_POINTS = 24
LEAST_POINTS = 12
FRAGMENT_SIZES = (0.1, 0.45)  # of a rectangle's sides, over the size of the thing
TURN = 0.15  # radians
GROWTH = 1.1


def grab_cut(pixels: np.ndarray, box: Box) -> np.ndarray:
    """The thing in the box, by GrabCut (Rother, Kolmogorov and Blake, 2004), grown from its middle."""
    rim = 2  # a box may fill the picture, and GrabCut needs some background
    framed = cv2.copyMakeBorder(pixels, rim, rim, rim, rim, cv2.BORDER_REPLICATE)
    labels = np.full(framed.shape[:2], cv2.GC_BGD, np.uint8)
    cut(labels[rim:-rim, rim:-rim], box)[:] = cv2.GC_PR_FGD
    cut(labels[rim:-rim, rim:-rim], box.part(0.42, 0.42, 0.58, 0.58))[:] = cv2.GC_FGD
    cv2.setRNGSeed(0)
    cv2.grabCut(framed, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(labels[rim:-rim, rim:-rim] & 1)
    return pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()


def outline(mask: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The mask's boundary, in order: y and x from the centre, and the direction of the normal."""
    solid = mask.astype(np.uint8)
    contours, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    x, y = np.concatenate(contours)[:, 0].T
    smooth = cv2.GaussianBlur(solid.astype(np.float32), (0, 0), 1.5, borderType=cv2.BORDER_CONSTANT)
    return np.column_stack([y - centre[0], x - centre[1], directions(*gradients(smooth))[y, x]])


def edges_within(pixels: np.ndarray, mask: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The picture's own edges on the thing, in the form of `outline`. They make up for a rough mask."""
    found, angles = edges(pixels)
    y, x = np.nonzero(found & (cv2.dilate(mask.astype(np.uint8), np.ones((9, 9), np.uint8)) > 0))
    return np.column_stack([y - centre[0], x - centre[1], angles[y, x]])


def size_of(points: np.ndarray) -> float:
    return float(np.sqrt((np.ptp(points[:, :2], axis=0) + 1).prod()))


def fragment(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """What lies in a random rectangle on an outline, turned and scaled a little, as `chamfer`'s points."""
    middle = random.choice(points)[:2]
    half_sides = size_of(points) * random.uniform(*FRAGMENT_SIZES, 2) / 2
    beyond = (np.abs(points[:, :2] - middle) / half_sides).max(axis=1)
    inside = points[beyond <= max(1, np.sort(beyond)[:LEAST_POINTS][-1])]
    inside = inside[:: -(-len(inside) // MOST_POINTS)]
    turn, growth = random.uniform(-TURN, TURN), GROWTH ** random.uniform(-1, 1)
    rotation = growth * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    places = np.rint((inside[:, :2] - middle) @ rotation + middle)
    return np.column_stack([places, orientation_bins(inside[:, 2] + turn)]).astype(np.int64)
