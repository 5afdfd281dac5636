"""The coal's thickness and gas content at any place, from the drilled wells."""

import numpy as np
import pandas as pd
from scipy import spatial

from cbm.production.forecasting.neighbours.kriging import well_coordinates

GEOLOGY = ["thickness", "gas_content"]
NEAREST = 8  # wells that are read at each place
MOST_OVER_BEST = 2.0  # a stated value counts up to this many times the greatest at a drilled well


def interpolate(known_xy: np.ndarray, values: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Interpolate a positive quantity, as the geometric mean of the nearest values, weighted by inverse distance.

    Args:
        known_xy: [well, (x, y)], in metres, or NaN.
        values: [well]. Those that are not above zero are not read.
        xy: [place, (x, y)]. A place with NaN gets the geometric mean of all the values.

    Returns:
        [place]. It is NaN if there is no value to read.
    """
    if not (stated := values > 0).any():
        return np.full(len(xy), np.nan)
    logs, known_xy = np.log(values[stated]), known_xy[stated]
    found = np.full(len(xy), logs.mean())
    located, placed = np.isfinite(known_xy).all(axis=1), np.isfinite(xy).all(axis=1)
    if located.any() and placed.any():
        distances, nearest = spatial.KDTree(known_xy[located]).query(xy[placed], range(1, NEAREST + 1)[: located.sum()])
        found[placed] = np.average(logs[located][nearest], axis=1, weights=(distances + 1) ** -3)
    return np.exp(found)


def interpolated_geology(drilled: pd.DataFrame, xy: np.ndarray) -> pd.DataFrame:
    """Return the columns of `GEOLOGY` that the wells table `drilled` has, at the places `xy`, [place, (x, y)]."""
    stated = drilled.filter(GEOLOGY).astype(float)
    columns = {name: interpolate(well_coordinates(drilled), stated[name].to_numpy(), xy) for name in stated}
    return pd.DataFrame(columns, range(len(xy))).dropna(axis=1, how="all")


def with_geology(wells: pd.DataFrame, drilled: pd.DataFrame) -> pd.DataFrame:
    """Return rows of a wells table with their missing thickness and gas content interpolated from `drilled`."""
    around = interpolated_geology(drilled, well_coordinates(wells)).set_axis(wells.index)
    return wells.assign(**wells.reindex(columns=around.columns).astype(float).fillna(around))


def richness(wells: pd.DataFrame, drilled: pd.DataFrame) -> np.ndarray:
    """Return each well's thickness times gas content, over that of the median drilled well, [well].

    A missing value is interpolated. A quantity that no drilled well states is left out, so with neither this is 1.
    """
    stated = drilled.filter(GEOLOGY).astype(float).dropna(axis=1, how="all")
    own = with_geology(wells, drilled)[stated.columns].to_numpy(float)
    return (own.clip(0, MOST_OVER_BEST * stated.max().to_numpy()) / stated.median().to_numpy()).prod(axis=1)


def stated_over_interpolated(wells: pd.DataFrame, drilled: pd.DataFrame) -> np.ndarray:
    """Return how many times richer each well's stated coal is than that of the `drilled` wells around it, [well]."""
    return richness(wells, drilled) / richness(wells.drop(columns=GEOLOGY, errors="ignore"), drilled)
