"""From logs to what a model reads: a short window of standardised attributes around each sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cbm.errors import Unsuitable, UserError
from cbm.gas_content import elastic
from cbm.gas_content.logs import CURVE_UNITS, ELASTIC, REACH, gap_to

PRESETS = ("all", "stepwise", "elastic", "paper")
MIN_COVERAGE = 0.5  # of the training samples, for a log to be used without being asked for
_LOGARITHMIC = ("vp", "vs", "density", "resistivity")


@dataclass(frozen=True)
class Inputs:
    """Fitted on training samples alone. Plain lists, so that it is saved as JSON."""

    attributes: list[str]
    offsets: list[float]
    """Of the window's points from its centre, in m."""
    logs: list[str]
    """The curves that the attributes need, and their mean and covariance, from which a missing one is estimated."""
    log_mean: list[float]
    log_covariance: list[list[float]]
    mean: list[float]
    scale: list[float]
    clip: float = 4.0
    """Standard deviations: a washout or a spike is no reason to extrapolate."""

    @classmethod
    def fit(
        cls, curves: pd.DataFrame, cores: pd.DataFrame, wanted: str | Sequence[str], window: int, spacing: float | None
    ) -> "Inputs":
        names = list(curves.columns[1:])
        at_cores = pd.DataFrame(_read(curves, names, cores, np.zeros(1))[:, 0], columns=names)
        attributes = _choose(wanted, at_cores.notna().mean())
        logs = [name for name in names if any(name in elastic.needs(each) for each in attributes)]
        if spacing is None:
            gaps = cores.groupby("well")["depth"].diff()
            spacing = float(gaps[gaps > 0].median()) if (gaps > 0).any() else REACH
        offsets = spacing * (np.arange(window) - window // 2)
        # Gaps count as the mean, which keeps the matrix positive and makes estimates cautious.
        centred = (at_cores[logs] - at_cores[logs].mean()).fillna(0).to_numpy()
        covariance = centred.T @ centred / len(centred)
        unscaled = cls(attributes, offsets.tolist(), logs, at_cores[logs].mean().tolist(), covariance.tolist(), [], [])
        values = unscaled.values(curves, cores)[:, :, window // 2]
        spread = np.where(np.ptp(values, axis=0) > 1e-9, values.std(axis=0), 1)
        return replace(unscaled, mean=values.mean(axis=0).tolist(), scale=spread.tolist())

    def values(self, curves: pd.DataFrame, at: pd.DataFrame) -> np.ndarray:
        """[sample, attribute, point] at the rows of `at` (`well, depth`)."""
        read = self._completed(_read(curves, self.logs, at, np.array(self.offsets)))
        # Resistivity spans decades, so it stays a logarithm.
        logs = {name: np.exp(read[..., i]) if name in ELASTIC else read[..., i] for i, name in enumerate(self.logs)}
        return np.stack([elastic.attribute(name, logs) for name in self.attributes], axis=1)

    def windows(self, curves: pd.DataFrame, at: pd.DataFrame) -> np.ndarray:
        scaled = (self.values(curves, at) - np.array(self.mean)[:, None]) / np.array(self.scale)[:, None]
        return scaled.clip(-self.clip, self.clip).astype(np.float32)

    def gaps(self, curves: pd.DataFrame, at: pd.DataFrame) -> dict[str, int]:
        """At how many of the samples each log has to be estimated."""
        missing = np.isnan(_read(curves, self.logs, at, np.zeros(1))).sum(axis=(0, 1))
        return {name: int(count) for name, count in zip(self.logs, missing, strict=True) if count}

    def outside(self, curves: pd.DataFrame, at: pd.DataFrame) -> dict[str, int]:
        """At how many of the samples each log is far from its training values, where that is over a twentieth."""
        distance = np.abs(_read(curves, self.logs, at, np.zeros(1))[:, 0] - self.log_mean)
        counts = (distance > self.clip * np.sqrt(np.diag(self.log_covariance)) + 1e-9).sum(axis=0)
        return {name: int(count) for name, count in zip(self.logs, counts, strict=True) if count > len(at) / 20}

    def _completed(self, read: np.ndarray) -> np.ndarray:
        """Missing logs by linear regression on the others."""
        mean, covariance = np.array(self.log_mean), np.array(self.log_covariance)
        spread = np.sqrt(np.diag(covariance)) + 1e-9
        correlation = covariance / np.outer(spread, spread) + 0.01 * np.eye(len(mean))
        missing = np.isnan(read[:, 0])
        for gone in np.unique(missing[missing.any(axis=1)], axis=0):
            rows = (missing == gone).all(axis=1)
            scaled = (read[rows] - mean) / spread
            slopes = np.linalg.solve(correlation[~gone][:, ~gone], correlation[~gone][:, gone])
            scaled[..., gone] = scaled[..., ~gone] @ slopes
            read[rows] = scaled * spread + mean
        return read


def _read(curves: pd.DataFrame, names: list[str], at: pd.DataFrame, offsets: np.ndarray) -> np.ndarray:
    """[sample, point, log], interpolated along depth. NaN where a log has no reading within reach of the sample."""
    depth, values, wanted = curves["depth"].to_numpy(), curves[names].to_numpy(float), at["depth"].to_numpy()
    read = np.full((len(at), len(offsets), len(names)), np.nan)
    logged = curves.groupby("well").indices
    for well, samples in at.groupby("well").indices.items():
        for i, name in enumerate(names):
            rows = logged[well][~np.isnan(values[logged[well], i])]
            near = samples[gap_to(depth[rows], wanted[samples]) <= REACH]
            if len(near):
                log = np.log(values[rows, i]) if name in _LOGARITHMIC else values[rows, i]
                read[near, :, i] = np.interp(wanted[near, None] + offsets, depth[rows], log)
    return read


def _choose(wanted: str | Sequence[str], coverage: pd.Series) -> list[str]:
    """`coverage` is the share of the training samples at which each curve was read."""
    if wanted in ("all", "stepwise", "elastic"):
        names = [*(ELASTIC if wanted == "elastic" else CURVE_UNITS), *elastic.ATTRIBUTES]
        names.remove("intercept_plus_gradient")  # the other reading of the paper's intercept-gradient
        found = [name for name in names if all(coverage.get(log, 0) >= MIN_COVERAGE for log in elastic.needs(name))]
        if not found:
            raise Unsuitable(
                f"attributes={wanted} finds no log that half of the training samples have. "
                f"List the inputs, as in attributes=[{','.join(coverage.index[:3])}]."
            )
        return [*found, "depth"]
    listed = [wanted] if isinstance(wanted, str) else list(dict.fromkeys(map(str, wanted)))
    listed = list(elastic.PAPER) if wanted == "paper" else listed
    known = list(dict.fromkeys([*coverage.index, *CURVE_UNITS, *elastic.ATTRIBUTES]))
    if not listed or set(listed) - set(known):
        raise UserError(
            f"attributes={wanted} is unknown. Use {', '.join(PRESETS)}, or a list from: {', '.join(known)}."
        )
    for name in listed:
        if lacking := [log for log in elastic.needs(name) if not coverage.get(log, 0)]:
            raise Unsuitable(
                f"{name} needs {' and '.join(lacking)}, which the training wells lack. Use attributes=all."
            )
    return listed
