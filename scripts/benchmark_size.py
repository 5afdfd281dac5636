"""Time and memory of train and predict at 105 and 1,050 wells of ten years, read from CSV.

    python scripts/benchmark_size.py [SETTINGS FOR cbm train]

The large field is ten copies of the simulated default field, side by side, each with its rates scaled.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import CBM, measured

from cbm.runs.launch import compose
from cbm.stored.blueprints import build


def write_copies(copies: int, folder: Path) -> None:
    field = build(compose("train", [])["dataset"])
    production, wells = field.to_frame(), field.wells.rename_axis("well").reset_index()
    width = 1.1 * (wells.x.max() - wells.x.min())
    for i in range(copies):
        scaled = production.assign(well=production.well + f"-{i}", gas=(production.gas * (1 + i / 20)).round(1))
        moved = wells.assign(well=wells.well + f"-{i}", x=wells.x + i * width)
        for name, table in (("production.csv", scaled), ("wells.csv", moved)):
            table.to_csv(folder / name, mode="a", header=i == 0, index=False)


def main(overrides: list[str]) -> None:
    rows = {}
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_copies(copies, folder)
            files = ["dataset=table", "dataset.production=production.csv", "dataset.wells=wells.csv"]
            rows["train", 105 * copies] = measured([*CBM, "train", *files, *overrides, "output_dir=run"], folder)
            rows["predict", 105 * copies] = measured([*CBM, "predict", "run=run", "horizon=365"], folder)
    print(pd.DataFrame(rows).T.sort_index().rename_axis(["command", "wells"]).round().to_string())


if __name__ == "__main__":
    main(sys.argv[1:])
