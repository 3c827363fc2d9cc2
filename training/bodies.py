"""Learns bands.npz, clothes.npz and colours.npz in resources: `python -m training.bodies DATA`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.linalg import eigh
from sklearn.linear_model import Ridge

from photo_tagger.assets import resource
from photo_tagger.models.store import ModelStore
from photo_tagger.vision.bodies import bands
from photo_tagger.vision.bodies.clothes import colour_bands, mpeg7_parts
from photo_tagger.vision.dinov2 import Dinov2
from photo_tagger.vision.pixels import cut
from training.outfits import views

VIEWS = 8
BAND_SHARES = np.array([0.5, 1, 0.8])  # head, torso and legs
MPEG7_SHARES = np.array([1, 1, 0.5])  # Color Structure, Scalable Color and Edge Histogram
MPEG7_BESIDE_BANDS, COLOURS_BESIDE_MPEG7 = 0.5, 1.4


def main(data: Path) -> None:
    network = Dinov2(ModelStore(), bands.BLOCKS)
    tokens, truths, patches, colours = [], [], [], []
    for view in views(data, VIEWS, held_out=False):
        body = view.appearance.body
        tokens.append(bands.body_tokens(network, view.pixels, [body])[0].astype(np.float16))
        truths.append(
            cv2.resize(cut(view.bands, body), (bands.COLUMNS, bands.ROWS), None, 0, 0, cv2.INTER_AREA)
        )
        patches.append(mpeg7_parts(view.pixels, body, None))
        colours.append(colour_bands(view.pixels, body))

    parts = [np.array(part) for part in zip(*patches, strict=True)]
    mpeg7 = np.hstack(parts)
    mpeg7_scales = np.hstack(
        [np.full(p.shape[1], share / _spread(p)) for p, share in zip(parts, MPEG7_SHARES, strict=True)]
    ) / np.linalg.norm(MPEG7_SHARES)
    colour_scales = np.full(len(colours[0]), COLOURS_BESIDE_MPEG7 / _spread(np.array(colours)))
    scales = np.hstack([mpeg7_scales, colour_scales])
    projection = _discriminants(np.hstack([mpeg7, colours]), scales, 64, shrinkage=2)
    np.savez_compressed(resource("clothes.npz"), **projection)

    coloured = slice(parts[0].shape[1] + parts[1].shape[1])
    projection = _discriminants(mpeg7[:, coloured], mpeg7_scales[coloured], 64, shrinkage=2)
    np.savez_compressed(resource("colours.npz"), **projection)

    probe = _probe(tokens[::2], truths[::2])
    pooled = np.array([bands.pool(each, probe).ravel() for each in tokens])
    band_scales = np.repeat(BAND_SHARES, pooled.shape[1] // 3)
    scales = np.hstack([band_scales / _spread(pooled * band_scales), MPEG7_BESIDE_BANDS * mpeg7_scales])
    projection = _discriminants(np.hstack([pooled, mpeg7]), scales, 128, shrinkage=0.8)
    np.savez_compressed(resource("bands.npz"), **probe, **projection)


def _spread(features: np.ndarray) -> float:
    return float(np.sqrt(features.var(axis=0).sum()))


def _probe(tokens: Sequence[np.ndarray], truths: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """A ridge regression from a token to how much of it is head, torso and legs."""
    samples = np.vstack(tokens, dtype=np.float32)
    mean, spread = samples.mean(axis=0), samples.std(axis=0)
    ridge = Ridge(100).fit((samples - mean) / spread, np.reshape(truths, (-1, 3)))
    return {
        "token_mean": mean,
        "token_spread": spread,
        "probe": ridge.coef_.T,
        "probe_bias": ridge.intercept_,
    }


def _discriminants(features: np.ndarray, scales: np.ndarray, count: int, shrinkage: float) -> dict:
    """Fisher's directions. The shrinkage allows for the ways in which real views differ and these do not."""
    mean = features.mean(axis=0)
    by_figure = ((features - mean) * scales).reshape(-1, VIEWS, len(mean))
    centres = by_figure.mean(axis=1)
    deviations = (by_figure - centres[:, None]).reshape(features.shape)
    within = deviations.T @ deviations / len(deviations)
    within += shrinkage * within.diagonal().mean() * np.eye(len(mean))
    _, directions = eigh(centres.T @ centres, within, subset_by_index=(len(mean) - count, len(mean) - 1))
    return {"mean": mean, "projection": (scales[:, None] * directions).astype(np.float16)}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
