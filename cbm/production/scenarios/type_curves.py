"""The life model's paths of a new well, given the field's own shape and the size that its place promises."""

import numpy as np

SPANS = np.array([0, 1, 2, 3, 4, 6, 9, 12, 18, 24, 30, 36, 48, 60, 84, 120])  # months of age
MOST_STRETCH = 4.0  # times the median path's factor: a path that starts late is not made a giant afterwards


def shaped(paths: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """[well, month, path], each well's mean bent to the field's `curve`. Past its end the last factor holds."""
    edges = np.append(SPANS[max(0.85 * len(curve), 1) > SPANS], len(curve))
    middles, months = (edges[:-1] + edges[1:] - 1) / 2, np.arange(paths.shape[1])
    blend = np.stack([np.interp(months, middles, unit) for unit in np.eye(len(middles))])
    wanted, small = np.add.reduceat(curve, edges[:-1]), 1e-3 * curve.mean() + 1e-9
    for _ in range(2):
        present = np.add.reduceat(paths[:, : len(curve)].mean(axis=-1), edges[:-1], axis=1)
        paths = paths * ((wanted / (present + small)) @ blend)[..., None].astype(np.float32)
    return paths


def sized(paths: np.ndarray, curve: np.ndarray, months: int, sizes: np.ndarray) -> np.ndarray:
    """[well, month, path] whose gas in the first `months` is that of `curve` times `sizes` [well, path].

    Those are in rising order. The paths keep their ranks, and so what the wells of a field have in common.
    """
    ranks = paths[:, :months].sum(axis=1).argsort(axis=1, kind="stable").argsort(axis=1)
    wanted = np.take_along_axis(sizes, ranks, axis=1) * curve[:months].sum()
    for _ in range(2):
        paths = shaped(paths, curve)
        factors = wanted / np.maximum(paths[:, :months].sum(axis=1), 1e-9)
        most = MOST_STRETCH * np.quantile(factors, 0.5, axis=1, keepdims=True) + sizes.mean(axis=1, keepdims=True)
        paths = paths * np.minimum(factors, most)[:, None].astype(np.float32)
    return paths
