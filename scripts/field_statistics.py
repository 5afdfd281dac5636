"""Set a simulated field beside the paper's Table 1, and its noise and outages beside those of real wells.

    python scripts/field_statistics.py [--field FOLDER] [--real CBM_Production.csv] [--sheet CURVES.png]

FOLDER is what `cbm simulate` wrote; the default is the field that comes with cbm. The real wells' file has one column a
well and one row a day, as in the T-DGCN data set.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import find_peaks

from cbm.report.style import MEASURED, MODEL, panels

PAPER = {
    "reservoir_pressure": (5, 7.06, 11),
    "permeability": (0.045, 0.47, 7.3),
    "porosity": (0.02, 0.037, 0.08),
    "depth": (550, np.nan, 850),
    "thickness": (8.67, 19.36, 25.01),
    "gas_content": (2.3, 8, 16.2),
    "casing_pressure": (0, 0.6, 3.9),
    "bhp": (0, 0.82, 10.6),
    "water": (0, 3.47, 110.6),
    "gas": (0, 743.3, 3685),
}


def table_1(production: pd.DataFrame, wells: pd.DataFrame) -> pd.DataFrame:
    ours = {name: (wells if name in wells else production)[name].agg(["min", "mean", "max"]) for name in PAPER}
    paper = pd.DataFrame(PAPER, ["min", "mean", "max"])
    return pd.concat({"paper": paper.T, "simulated": pd.DataFrame(ours).T}, axis=1)


def roughness(gas: pd.DataFrame) -> pd.Series:
    """From [day, well] rates, counted from each well's first day above 50 m³/d."""
    gas = gas.where((gas > 50).cummax())
    found = {}
    for lag in (1, 7, 30, 90):
        change = np.log(gas.where(gas > 50)).diff(lag).abs().stack().dropna()
        found |= {f"{lag}-day change, {q:.0%} point, %": 100 * change.quantile(q) for q in (0.5, 0.9)}
    records = gas.count().sum()
    edges = np.diff((gas == 0).to_numpy(int).T, prepend=0, append=0).ravel()
    outages = np.flatnonzero(edges < 0) - np.flatnonzero(edges > 0)
    found["same as the day before, % of days"] = 100 * (gas.diff() == 0).sum().sum() / records
    found["zero, % of days"] = 100 * outages.sum() / records
    found["outages a well-year"] = 365 * len(outages) / records
    found["median outage, days"] = np.median(outages)
    return pd.Series(found)


def shapes(gas: pd.DataFrame) -> str:
    smooth = gas.where(gas > 0).rolling(121, center=True, min_periods=20).median().ffill().fillna(0)
    peaks = np.array([len(find_peaks(rate, prominence=0.15 * rate.max())[0]) for rate in smooth.T.to_numpy()])
    fallen = (smooth.iloc[-1] < 0.85 * smooth.max()).sum()
    return (
        f"Of {len(peaks)} wells, {fallen} end at least 15% below their peak, and {(peaks > 1).sum()} have two or more."
    )


def sheet(curves: dict[str, pd.DataFrame], path: Path) -> None:
    figure, axes = panels(3 * len(curves), 6, 18, 5.5 * len(curves))
    for block, colour, (name, gas) in zip(np.split(axes, len(curves)), (MODEL, MEASURED), curves.items(), strict=False):
        for axis, well in zip(block.flat, np.linspace(0, gas.shape[1] - 1, block.size).astype(int), strict=True):
            axis.plot(gas.iloc[:, well].to_numpy(), color=colour, linewidth=0.5)
            axis.set_title(f"{gas.columns[well]} ({name})")
    figure.savefig(path, dpi=80)


def report(production: pd.DataFrame, wells: pd.DataFrame, real: Path | None, path: Path | None) -> None:
    curves = {"simulated": production.pivot(index="time", columns="well", values="gas")}
    if real:
        curves["real"] = pd.read_csv(real)
    print(table_1(production, wells).round(3), shapes(curves["simulated"]), sep="\n\n", end="\n\n")
    print(pd.DataFrame({name: roughness(gas) for name, gas in curves.items()}).round(2))
    if path:
        sheet(curves, path)


if __name__ == "__main__":
    from cbm.production.reading.baiyanghe import PRODUCTION, WELLS

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--field", "--real", "--sheet"):
        parser.add_argument(option, type=Path)
    arguments = parser.parse_args()
    if folder := arguments.field:
        tables = pd.read_csv(folder / "production.csv"), pd.read_csv(folder / "wells.csv")
    else:
        tables = pd.read_parquet(PRODUCTION), pd.read_csv(WELLS)
    report(*tables, arguments.real, arguments.sheet)
