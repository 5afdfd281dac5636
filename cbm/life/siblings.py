"""What a field's other wells say about a well: how they are doing at the origin, and how they went on from its age."""

import numpy as np

from cbm.life import series


def stretched(log_ratio: np.ndarray) -> np.ndarray:
    """Makes a change of a few percent visible to the network, and one of a thousandfold bearable."""
    return np.arcsinh(4 * log_ratio) / 2


def pooled(features: dict[str, np.ndarray], active: np.ndarray, scale: np.ndarray) -> dict[str, np.ndarray]:
    """The features' means over the active wells, the larger wells weighing more. `active` is [origin, well]."""
    weights = (active * np.sqrt(scale))[..., None]
    means = {f"field_{name}": series.known_mean(np.atleast_3d(values), 1, weights) for name, values in features.items()}
    means["field_wells"] = _enough(active.sum(axis=1, keepdims=True))
    return {name: mean[:, None].repeat(active.shape[1], axis=1) for name, mean in means.items()}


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
