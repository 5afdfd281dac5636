"""Time and memory of train and predict on basins of a growing size, read from CSV.

    python scripts/benchmark_size.py [--fields months:2000 days:5000] [--keep FOLDER] [SETTINGS FOR cbm train]

The basins are made up: wells are drilled throughout, rise and decline, and have noise, outages and gaps. Monthly
ones have 20 years of gas, water and days on, and are forecast for five. Daily ones have ten years of gas, water and
two pressures, and are forecast for one.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from measuring import CBM, measured
from pyarrow import csv

TIMES = {
    "months": pd.date_range("2005-01-01", periods=240, freq="MS"),
    "days": pd.date_range("2015-01-01", periods=3653, freq="D"),
}
HORIZONS = {"months": 60, "days": 365}
SPACING = 400  # m
DRILLED_WITHIN = 0.9  # of the span; most wells come early


def write_basin(step: str, count: int, folder: Path) -> None:
    random, times = np.random.default_rng(0), TIMES[step]
    names = np.array([f"W{number:05}" for number in range(count)])
    x, y = SPACING * (np.array(np.divmod(np.arange(count), round(count**0.5))) + random.normal(0, 0.1, (2, count)))
    thickness = 8 + 3 * np.sin(x / 3000) * np.cos(y / 4000) + random.normal(0, 0.5, count)
    wells = {"well": names, "x": x, "y": y, "thickness": thickness, "gas_content": random.normal(16, 1.5, count)}
    pd.DataFrame(wells).round(1).to_csv(folder / "wells.csv", index=False)

    starts = (DRILLED_WITHIN * len(times) * random.random(count) ** 3).astype(int)
    well, time = np.nonzero(np.arange(len(times)) >= starts[:, None])
    years = (times[time] - times[starts[well]]).days.to_numpy() / 365.25 + 0.05
    size, ramp = 200 * thickness * random.lognormal(0, 0.4, count), random.uniform(0.3, 2, count)
    running = random.random(len(well)) > 0.03
    curve = -np.expm1(-years / ramp[well]) / (1 + 0.2 * years) ** 1.5
    columns = {
        "gas (m3/d)": size[well] * curve * random.lognormal(0, 0.08, len(well)) * running,
        "water (m3/d)": 15 / (1 + 2 * years) * random.lognormal(0, 0.15, len(well)) * running,
    }
    if step == "days":
        columns["bhp (MPa)"] = 0.5 + 4 * np.exp(-years / ramp[well]) + random.normal(0, 0.02, len(well))
        columns["casing pressure (MPa)"] = 0.3 + 0.3 * curve + random.normal(0, 0.01, len(well))
    else:
        columns["days on"] = running * times.days_in_month.to_numpy()[time]
    table = {"well": names[well], "date": times.to_numpy("datetime64[D]")[time]}
    table |= {name: values.round(2) for name, values in columns.items()}
    recorded = random.random(len(well)) > 0.01
    csv.write_csv(pa.table(table).filter(recorded), folder / "production.csv")


def run(step: str, count: int, folder: Path, overrides: list[str]) -> dict[str, dict[str, float]]:
    folder.mkdir(parents=True)
    write_basin(step, count, folder)
    files = ["dataset=table", "dataset.production=production.csv", "dataset.wells=wells.csv"]
    return {
        "train": measured([*CBM, "train", *files, *overrides, "output_dir=run"], folder),
        "predict": measured([*CBM, "predict", "run=run", f"horizon={HORIZONS[step]}", "output_dir=forecast"], folder),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fields", nargs="+", default=["months:2000", "months:20000", "days:5000"])
    parser.add_argument("--keep", type=Path, help="write the basins and their runs here")
    arguments, overrides = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        for field in arguments.fields:
            step, count = field.split(":")
            costs = run(step, int(count), Path(arguments.keep or scratch, f"{step}_{count}"), overrides)
            print(f"{int(count):,} wells of {step}", pd.DataFrame(costs).T.round(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
