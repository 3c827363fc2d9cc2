"""Histograms of oriented gradients, and a pyramid of them.

After Felzenszwalb, Girshick, McAllester and Ramanan (2010): 18 signed orientations, 9 unsigned ones and 4
measures of texture a cell. Departures: cells are smaller, faint gradients are not amplified to full
strength, and five channels of tone and colour follow the paper's 31.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from photo_tagger.geometry import Box
from photo_tagger.vision.pixels import cut, resize

CELL = 6  # pixels
DEPTH = 36
LEVELS_AN_OCTAVE = 4
UNSIGNED = slice(18, 27)

_CLIP = 0.2
_FAINT = 4 * (2.0 * CELL**2) ** 2 / 9  # a block's energy under gradients of about two grey levels
_STEPS = np.arange(-255, 256, dtype=np.float32)
_ORIENTATION = (np.floor(np.arctan2(_STEPS[:, None], _STEPS) * 9 / np.pi).clip(-9, 8) % 18).astype(np.uint8)
_MIRRORED = np.r_[(8 - np.arange(18)) % 18, 26 - np.arange(9), 28, 27, 30, 29, 31:DEPTH]


class Level(NamedTuple):
    cells: np.ndarray  # (rows, columns, DEPTH)
    step: tuple[float, float]  # a cell's width and height, in fractions of the picture


def hog(pixels: np.ndarray) -> np.ndarray:
    """The (rows, columns, DEPTH) cells of an RGB picture, from its top left corner."""
    height, width = pixels.shape[:2]
    whole = cv2.copyMakeBorder(pixels, 1, 1 + -height % CELL, 1, 1 + -width % CELL, cv2.BORDER_REPLICATE)
    histograms = _histograms(whole, _ORIENTATION)
    cells = _normalised(histograms)
    colours = cv2.resize(whole[1:-1, 1:-1], cells.shape[1::-1], interpolation=cv2.INTER_AREA)
    _add_tones(cells, cv2.cvtColor(colours, cv2.COLOR_RGB2YCrCb).astype(np.float32), histograms)
    return cells


def window(pixels: np.ndarray, box: Box, rows: int, columns: int) -> np.ndarray:
    """The cells of a box, stretched to this shape. It may reach beyond the picture."""
    padded = box.part(-1 / columns, -1 / rows, 1 + 1 / columns, 1 + 1 / rows)
    inside, (width, height) = padded.clipped(), ((columns + 2) * CELL, (rows + 2) * CELL)
    left, right = (int(abs(inside[i] - padded[i]) / padded.width * width) for i in (0, 2))
    top, bottom = (int(abs(inside[i] - padded[i]) / padded.height * height) for i in (1, 3))
    seen = resize(cut(pixels, inside), width - left - right, height - top - bottom)
    return hog(cv2.copyMakeBorder(seen, top, bottom, left, right, cv2.BORDER_REPLICATE))[1:-1, 1:-1]


def mirrored(cells: np.ndarray) -> np.ndarray:
    """The cells of the mirrored picture, or the filter that finds the mirrored thing."""
    return cells[..., ::-1, _MIRRORED]


def pyramid(pixels: np.ndarray, columns: float, rows: float, levels: int) -> list[Level]:
    """Cells at ever coarser scales, the first with so many across and down.

    Each level is an exact halving of the one an octave before it, so that their grids line up.
    """
    images: list[np.ndarray] = []
    steps: list[tuple[float, float]] = []
    for level in range(levels):
        if level < LEVELS_AN_OCTAVE:
            scale = CELL * 2 ** (-level / LEVELS_AN_OCTAVE)
            width, height = max(round(columns * scale), 1), max(round(rows * scale), 1)
            images.append(resize(images[0] if images else pixels, width, height))
            steps.append((CELL / width, CELL / height))
        else:
            finer, (across, down) = images[-LEVELS_AN_OCTAVE], steps[-LEVELS_AN_OCTAVE]
            height, width = finer.shape[:2]
            even = cv2.copyMakeBorder(finer, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
            images.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
            steps.append((2 * across, 2 * down))
    return [Level(hog(image), step) for image, step in zip(images, steps, strict=True)]


@njit(cache=True, fastmath=True, nogil=True)
def _histograms(pixels: np.ndarray, orientation: np.ndarray) -> np.ndarray:
    """Each pixel's strongest gradient, shared among four cells. The picture has a rim of one pixel."""
    height, width = pixels.shape[0] - 2, pixels.shape[1] - 2
    rows, columns = height // CELL, width // CELL
    lines = pixels.reshape(height + 2, -1)
    histograms = np.zeros((rows + 2, (columns + 2) * 18), np.float32)
    line = np.empty((columns + 2) * 18, np.float32)
    places = (np.arange(max(width, height)) + 0.5) / CELL + 0.5
    nearest = places.astype(np.uint32)
    shares = (places - nearest).astype(np.float32)
    keys = np.empty(3 * width, np.int64)
    for y in range(height):
        above, below, left, right = lines[y, 3:], lines[y + 2, 3:], lines[y + 1], lines[y + 1, 6:]
        for i in range(3 * width):  # strength in the high bits, so that a maximum carries its direction
            dx, dy = np.int64(right[i]) - np.int64(left[i]), np.int64(below[i]) - np.int64(above[i])
            keys[i] = (dx * dx + dy * dy) << 18 | (dy + 255) << 9 | (dx + 255)
        line[:] = 0
        for x in range(width):
            key = max(keys[3 * x], keys[3 * x + 1], keys[3 * x + 2])
            strength = math.sqrt(np.float32(key >> 18))
            slot = np.uint32(nearest[x] * 18 + orientation[key >> 9 & 511, key & 511])
            line[slot] += strength - strength * shares[x]
            line[np.uint32(slot + 18)] += strength * shares[x]
        upper, lower, share = histograms[nearest[y]], histograms[nearest[y] + 1], shares[y]
        for i in range(len(line)):
            upper[i] += line[i] - line[i] * share
            lower[i] += line[i] * share
    return histograms.reshape(rows + 2, columns + 2, 18)[1:-1, 1:-1].copy()


@njit(cache=True, fastmath=True, nogil=True)
def _normalised(histograms: np.ndarray) -> np.ndarray:
    """Each histogram against the energy of the four blocks of two by two cells that hold it."""
    rows, columns = histograms.shape[:2]
    energy = np.zeros((rows + 2, columns + 2), np.float32)
    for y in range(rows + 2):
        for x in range(columns + 2):
            row, column = min(max(y - 1, 0), rows - 1), min(max(x - 1, 0), columns - 1)
            for o in range(9):
                energy[y, x] += (histograms[row, column, o] + histograms[row, column, o + 9]) ** 2
    blocks = energy[:-1, :-1] + energy[:-1, 1:] + energy[1:, :-1] + energy[1:, 1:]
    gains = np.float32(1) / np.sqrt(blocks + np.float32(_FAINT))
    cells = np.zeros((rows, columns, DEPTH), np.float32)
    bins = np.zeros(32, np.float32)
    totals = np.zeros(32, np.float32)
    clip, signed = np.float32(_CLIP), (np.arange(32) < 18).astype(np.float32)
    for y in range(rows):
        for x in range(columns):
            for o in range(9):
                bins[o], bins[o + 9] = histograms[y, x, o], histograms[y, x, o + 9]
                bins[o + 18] = bins[o] + bins[o + 9]
            totals[:] = 0
            for block in range(4):
                gain, texture = gains[y + block // 2, x + block % 2], np.float32(0)
                for o in range(len(bins)):
                    value = min(bins[o] * gain, clip)
                    totals[o] += value
                    texture += value * signed[o]
                cells[y, x, 27 + block] = texture * np.float32(18**-0.5)
            for o in range(27):
                cells[y, x, o] = totals[o] * np.float32(0.5)
    return cells


def _add_tones(cells: np.ndarray, colours: np.ndarray, histograms: np.ndarray) -> None:
    """Lightness against near and far surroundings, two axes of colour, and plain gradient strength."""
    light = colours[..., 0]
    for channel, side in (31, 3), (32, 7):
        around = cv2.blur(light, (side, side), borderType=cv2.BORDER_REPLICATE)
        cells[..., channel] = (light - around) / (light + around + 20)
    cells[..., 33:35] = (colours[..., 1:] - 128) / (light[..., None] + 40)
    cells[..., 35] = 0.03 * np.sqrt(histograms @ np.full(18, CELL**-2, np.float32))
