"""Adjusts a new well's sample paths to the field's type curve, and to the size expected at the well's location."""

import numpy as np

SPAN_STARTS = np.array([0, 1, 2, 3, 4, 6, 9, 12, 18, 24, 30, 36, 48, 60, 84, 120, 156, 192])  # months of age
# The limit on a path's scale factor, in median factors. Without it, a path that starts late would become huge.
MAX_RELATIVE_FACTOR = 4.0


def match_shape(paths: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Scale paths month by month, so that each well's mean follows a type curve.

    A factor is found for each span of ages, and interpolated between spans. Past the curve's end, the last one holds.

    Args:
        paths: Rates, [well, month of age, path], for at least as many months as `curve`.
        curve: [month of age], the type curve.

    Returns:
        Rates, in the shape of `paths`.
    """
    starts = SPAN_STARTS[max(0.85 * len(curve), 1) > SPAN_STARTS]  # so that the last span is not very short
    ends = np.append(starts[1:], len(curve))
    middles = (starts + ends - 1) / 2
    months = np.arange(paths.shape[1])
    interpolation = np.stack([np.interp(months, middles, unit) for unit in np.eye(len(middles))])  # [span, month]

    wanted = np.add.reduceat(curve, starts)
    tiny = 1e-3 * curve.mean() + 1e-9
    for _ in range(2):  # interpolation blurs the factors, so a second pass corrects the first
        mean = paths[:, : len(curve)].mean(axis=-1)
        present = np.add.reduceat(mean, starts, axis=1)
        factors = (wanted / (present + tiny)) @ interpolation
        paths = paths * factors[..., None].astype(np.float32)
    return paths


def match_shape_and_sizes(paths: np.ndarray, curve: np.ndarray, months: int, sizes: np.ndarray) -> np.ndarray:
    """Give paths the shape of a type curve, and give each path one of its well's possible sizes.

    The smallest path gets the smallest size, and so on. That keeps the correlation between the wells of a field.

    Args:
        paths: Gas rates, [well, month of age, path].
        curve: [month of age], the type curve.
        months: The first months of a well's life, over which its size is measured.
        sizes: [well, path], in rising order: the gas of those months over the type curve's.

    Returns:
        Gas rates, in the shape of `paths`.
    """
    ranks = paths[:, :months].sum(axis=1).argsort(axis=1, kind="stable").argsort(axis=1)
    wanted = np.take_along_axis(sizes, ranks, axis=1) * curve[:months].sum()
    mean_size = sizes.mean(axis=1, keepdims=True)
    for _ in range(2):
        paths = match_shape(paths, curve)
        factors = wanted / np.maximum(paths[:, :months].sum(axis=1), 1e-9)
        limit = MAX_RELATIVE_FACTOR * np.quantile(factors, 0.5, axis=1, keepdims=True) + mean_size
        paths = paths * np.minimum(factors, limit)[:, None].astype(np.float32)
    return paths


def narrow_with_age(paths: np.ndarray, curve: np.ndarray, months: int, elasticity: np.ndarray) -> np.ndarray:
    """Draw the paths together as the well ages, since a better well has emptied its coal sooner.

    Args:
        paths: Gas rates, [well, month of age, path].
        curve: [month of age], which each well's mean still follows afterwards.
        months: The first months of a well's life, over which a path's size is measured.
        elasticity: [month of age], from 0 to 1: the power of its size to which a path's rate is proportional. The
            last value holds for later months.

    Returns:
        Gas rates, in the shape of `paths`.
    """
    sizes = np.maximum(paths[:, :months].sum(axis=1, keepdims=True) / (curve[:months].sum() + 1e-9), 1e-3)
    powers = np.pad(elasticity, (0, paths.shape[1] - len(elasticity)), "edge") - 1
    return match_shape(paths * sizes ** powers[:, None].astype(np.float32), curve)
