"""Wells' coordinates, checked and in metres."""

import numpy as np
import pandas as pd

from cbm.errors import UserError
from cbm.words import some

_DEGREE = 111_000  # m
_FAR = 100_000  # m: a well nearer than this to the others is never doubted, but at zero
_SPREADS = 20  # times the median well's distance from the middle of the field


def in_metres(wells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Return `wells` with `x` and `y` in place of any longitude and latitude. `notes` gains what was assumed."""
    plane = wells.reindex(columns=["x", "y"]).dropna()
    globe = wells.reindex(columns=["longitude", "latitude"]).dropna()
    wells = wells.drop(columns=["longitude", "latitude"], errors="ignore")
    if len(globe) > len(plane):
        return wells.assign(**_project(globe, notes))
    if plane.empty:
        return wells
    if _are_degrees(plane):
        swapped = plane["y"].abs().max() > 90
        notes.append(f"x and y were taken for {'latitude and longitude' if swapped else 'longitude and latitude'}.")
        degrees = plane.set_axis(["latitude", "longitude"] if swapped else ["longitude", "latitude"], axis=1)
        return wells.assign(**_project(degrees, notes))
    wells.loc[plane.index.difference(_believable(plane, 1, notes).index), ["x", "y"]] = np.nan
    if _is_gauss_kruger(wells):
        notes.append("x and y were taken for Gauss-Krüger coordinates, in which x is the northing, and were swapped.")
        return wells.assign(x=wells["y"], y=wells["x"])
    return wells


def _are_degrees(plane: pd.DataFrame) -> bool:
    """No field's wells all stand within three metres."""
    sizes = plane[(plane != 0).all(axis=1)].abs()
    return len(sizes) > 1 and 0 < np.ptp(sizes, axis=0).max() < 3 and 10 < sizes.max().max() <= 180


def _is_gauss_kruger(wells: pd.DataFrame) -> bool:
    """No northing has eight digits. China's eastings have, with their zone, 13 to 45, in front."""
    x, y = wells["x"].median(), wells["y"].median()
    return bool(13e6 < y < 46e6 and 1e5 < y % 1e6 < 9e5 and 1.5e6 < x < 6.5e6)


def _believable(places: pd.DataFrame, metres: float, notes: list[str]) -> pd.DataFrame:
    """Drop the wells that a zero or a typing slip puts far from all others. `metres` is one unit's length."""
    points = places.to_numpy(float)
    origin = (points == 0).all(axis=1)
    wrong = origin if origin.sum() > 1 or metres == _DEGREE else np.zeros(len(points), bool)
    if (~origin).sum() > 1:
        middle = np.median(points[~origin], axis=0)

        def distance(moved: np.ndarray) -> np.ndarray:
            return np.hypot(*(moved - middle).T) * metres

        away = distance(points)
        outside = away > _SPREADS * max(float(np.median(away[~origin])), 100)
        far = outside & (away > _FAR)
        # A lost sign, swapped columns, or a digit too many or too few.
        slips = [points[:, ::-1], -points, *(points * pair for by in (-1, 10, 0.1) for pair in ((by, 1), (1, by)))]
        mended = np.min([distance(slip) for slip in slips], axis=0) < away / 10
        wrong = wrong | (outside & origin) | (far & (mended | (points == 0).any(axis=1)))
        if (distant := far & ~wrong & (away > 10 * _FAR)).any():
            notes.append(f"Over 1,000 km from the other wells, and kept there: {some(list(places.index[distant]))}.")
    if wrong.any():
        notes.append(
            f"No place for {some(list(places.index[wrong]))}: the coordinates are 0, or far from the other wells' by "
            "a sign, a digit or a swap."
        )
    return places[~wrong]


def utm_zone(longitude: float) -> int:
    return int((longitude + 180) % 360 // 6) + 1


def to_utm(degrees: np.ndarray, zone: int, south: bool) -> np.ndarray:
    """Project `degrees`, [well, (longitude, latitude)], to [well, (x, y)] in a UTM `zone`."""
    import pyproj

    projection = pyproj.Proj(proj="utm", zone=zone, south=south, ellps="WGS84")
    return np.transpose(projection(*degrees.T.tolist()))


def _project(globe: pd.DataFrame, notes: list[str]) -> dict[str, pd.Series]:
    globe = _believable(globe[["longitude", "latitude"]], _DEGREE, notes)
    if (wrong := (globe["latitude"].abs() > 90) | (globe["longitude"].abs() > 360)).any():
        raise UserError(
            f"The longitude and latitude of {some(list(globe.index[wrong]))} are not on the globe. "
            "Give decimal degrees, and check that the two columns are not swapped."
        )
    if globe.empty:
        return {"x": globe["longitude"], "y": globe["latitude"]}
    # A UTM zone, unlike a projection centred on the wells, stays put when wells are added.
    zone = utm_zone(globe["longitude"].quantile(0.5, "lower"))
    south = bool(globe["latitude"].median() < 0)
    x, y = to_utm(globe.to_numpy(), zone, south).T
    if (far := ~(np.abs(x - 500_000) < 3_000_000)).any():
        raise UserError(f"{some(list(globe.index[far]))}: thousands of km from the other wells. Check the longitude.")
    notes.append(f"Longitude and latitude were projected to x and y in UTM zone {zone}{'S' if south else 'N'}.")
    return {"x": pd.Series(x, globe.index), "y": pd.Series(y, globe.index)}
