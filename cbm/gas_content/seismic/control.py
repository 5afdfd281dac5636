"""The wells that lie in a survey, with their logs in time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cbm.gas_content.logs import ELASTIC, REACH, Logs, gap_to
from cbm.gas_content.seismic.reflections import two_way_time
from cbm.gas_content.seismic.survey import INTERVAL, LAGS, Survey
from cbm.words import some

ABOVE = 3.0  # m above the seam's top that still count as the seam, since a pick is no more exact
AROUND = 15.0  # m on either side of the top that sonic and density must cover
VP_VS = 1.9  # of coal measures, where no well has a shear log
_STEP = 0.1  # m
_BELOW_TOP = _STEP * np.arange(-2000, 2001)


@dataclass(frozen=True)
class Control:
    wells: pd.DataFrame
    """`well, x, y, top, trace`, and `measured`: the mean of the well's samples in the seam, if it has any."""
    logs: np.ndarray
    """[well, 3, lag]: the logarithms of Vp, Vs and density. NaN for a well that lacks them."""

    @classmethod
    def of(cls, data: Logs, survey: Survey, seam_window: float, notes: list[str]) -> "Control":
        wells = data.wells.assign(trace=survey.traces_at(data.wells[["x", "y"]].to_numpy(float)))
        inside = (wells["trace"] >= 0) & wells["top"].notna()
        if inside.any() and not inside.all():
            notes.append(f"Off the picked survey, or with no top, so not tied: {some(list(wells['well'][~inside]))}.")
        wells = wells[inside].reset_index(drop=True)
        cores = data.cores.merge(wells[["well", "top"]])
        cores = cores[(cores["depth"] - cores["top"]).between(-ABOVE, seam_window)]
        wells["measured"] = cores.groupby("well")["actual"].mean().reindex(wells["well"]).to_numpy()
        curves = data.curves.reindex(columns=["well", "depth", *ELASTIC]).groupby("well")
        hung = [_hung(curves.get_group(well), top) for well, top in zip(wells["well"], wells["top"], strict=True)]
        logs = np.array(hung).reshape(len(wells), len(ELASTIC), len(LAGS))
        shear = np.isfinite(logs[:, 1, 0])
        if (estimated := np.isfinite(logs[:, 0, 0]) & ~shear).any():
            ratio = (logs[shear, 0] - logs[shear, 1]).mean(axis=0) if shear.any() else np.log(VP_VS)
            logs[estimated, 1] = logs[estimated, 0] - ratio
            source = "the other wells' Vp/Vs" if shear.any() else f"a Vp/Vs of {VP_VS}"
            notes.append(f"With no shear log, Vs comes from {source} in {some(list(wells['well'][estimated]))}.")
        return cls(wells, logs)

    @property
    def logged(self) -> np.ndarray:
        return np.isfinite(self.logs[:, 0, 0])

    def keep(self, which: np.ndarray) -> "Control":
        return Control(self.wells[which].reset_index(drop=True), self.logs[which])


def _hung(curves: pd.DataFrame, top: float) -> np.ndarray:
    """[3, lag], averaged over each interval of time. Where a log stops, its median goes on."""
    depth, logs = top + _BELOW_TOP, np.full((len(ELASTIC), len(_BELOW_TOP)), np.nan)
    for number, name in enumerate(ELASTIC):
        read = curves[["depth", name]].dropna().to_numpy(float)
        covered = gap_to(read[:, 0], depth) <= REACH
        if covered[np.abs(_BELOW_TOP) <= AROUND].mean() >= 0.8:
            values = np.interp(depth, read[:, 0], np.log(read[:, 1]))
            logs[number] = np.where(covered, values, np.median(values[covered]))
    if np.isnan(logs[[0, 2]]).any():
        return np.full((len(ELASTIC), len(LAGS)), np.nan)
    time = two_way_time(depth, np.exp(logs[0]))
    time -= time[len(time) // 2]
    within = LAGS[:, None] + INTERVAL * np.linspace(-0.45, 0.45, 10)
    return np.stack([np.interp(within, time, log).mean(axis=1) for log in logs])
