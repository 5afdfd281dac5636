"""What a field's other wells say about a well: how they are doing at the origin, and how they went on from its age."""

import numpy as np

from cbm.life import series
from cbm.life.series import stretched


def pooled(features: dict[str, np.ndarray], active: np.ndarray, scale: np.ndarray) -> dict[str, np.ndarray]:
    """The features' means over the active wells, the larger wells weighing more. `active` is [origin, well]."""
    weights = (active * np.sqrt(scale))[..., None]
    means = {f"field_{name}": series.known_mean(np.atleast_3d(values), 1, weights) for name, values in features.items()}
    means["field_wells"] = _enough(active.sum(axis=1, keepdims=True))
    return _for_each_well(means, active.shape[1])


def field_change(gas: np.ndarray, age: np.ndarray, origins: np.ndarray, lags: tuple[int, ...]) -> dict[str, np.ndarray]:
    """The last quarter's gas over that of a quarter each lag ago, from the wells that were half a year old by then."""
    total = series.running_total(gas)
    ends = origins[:, None] + 1 - np.array([0, *lags])
    quarters = total[np.maximum(ends, 0)] - total[np.maximum(ends - 3, 0)]  # [origin, lag, well]
    established = age[:, None] >= np.array(lags)[:, None] + 6
    now, then = ((part * established).sum(axis=2) for part in (quarters[:, :1], quarters[:, 1:]))
    return _for_each_well({"field_change": stretched(series.log(series.ratio(now, then)))}, age.shape[1])


def stops(last_running: np.ndarray, origins: np.ndarray) -> dict[str, np.ndarray]:
    """How often the field's wells have stopped for three months, and how many of those came back."""
    idle = np.where(last_running >= 0, np.arange(len(last_running))[:, None] - last_running, -1)
    back = (idle == 0) & (np.vstack([idle[:1], idle[:-1]]) >= 3)
    ran, stopped, returned = (np.cumsum(event.sum(axis=1))[origins, None] for event in (idle == 0, idle == 3, back))
    # The constants are what is assumed of a field that has shown nothing yet.
    rates = {
        "field_stops": np.log((stopped + 0.5) / (ran + 100)) / 1.5 + 3.5,
        "field_losses": np.log((stopped - returned + 0.3) / (ran + 100)) / 1.5 + 4,
        "field_returns": 2 * (returned + 1) / (stopped + 2) - 1,
    }
    return _for_each_well(rates, idle.shape[1])


def _for_each_well(features: dict[str, np.ndarray], wells: int) -> dict[str, np.ndarray]:
    return {name: values[:, None].repeat(wells, axis=1) for name, values in features.items()}


def type_curve(
    gas: np.ndarray, start: np.ndarray, origins: np.ndarray, scale: np.ndarray, spans: tuple[int, ...]
) -> dict[str, np.ndarray]:
    """[origin, well, span]: what older wells made in the spans ahead of each well's age, as known at the origin."""
    mean, chained, count = _by_age(gas, start, origins)
    age = np.maximum(origins[:, None] + 1 - start, 0)
    # The first span is the last three months of the well's own age, and the others lie ahead of it.
    edges = np.clip(age[..., None] + np.array([-3, *spans]), 0, len(gas))
    rows = np.arange(len(origins))[:, None, None]

    def in_spans(curve: np.ndarray) -> np.ndarray:
        return np.diff(series.running_total(np.where(count > 0, curve, 0).T).T[rows, edges], axis=-1)

    months = in_spans(np.ones_like(mean))
    level = series.ratio(in_spans(mean), months)
    shape = series.log(series.ratio(in_spans(chained), months))
    return {
        "sibling_level": np.log(level / scale[..., None] + 0.01) / 2,
        "sibling_change": stretched(shape[..., 1:] - shape[..., :1]),
        "sibling_count": _enough(in_spans(count) / np.diff([-3, *spans])),
    }


def _by_age(gas: np.ndarray, start: np.ndarray, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[origin, age] of the wells that have reached each age: their mean rate, its chained shape, and their number.

    The mean jumps where the younger wells drop out of it. The chain links each age to the one before on the same wells.
    """
    order = np.argsort(start, kind="stable")
    ages = np.arange(len(gas))
    months = np.minimum(ages[:, None] + start[order], len(gas) - 1)
    oldest_first = series.running_total(gas[months, order].T)  # [number of wells, age]
    count = np.searchsorted(start[order], origins[:, None] - ages, side="right")
    total, before = oldest_first[count, ages], oldest_first[count, np.maximum(ages - 1, 0)]
    mean = total / np.maximum(count, 1)
    floor = 0.005 * mean.max(axis=1, keepdims=True) * count  # lets the chain pass through months with no gas
    links = np.nan_to_num(series.log(series.ratio(total + floor, before + floor)))
    return mean, np.exp(np.cumsum(links, axis=1).clip(-12, 12)), count


def _enough(count: np.ndarray) -> np.ndarray:
    """From 0 to 2, and level past a few dozen wells, so that a field of thousands is nothing new."""
    return 2 * count / (count + 5)
