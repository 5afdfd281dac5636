"""Size of the report of a large monthly field, CPU seconds to write it, and seconds to open it in Chromium.

    python scripts/benchmark_report.py [WELLS]

Persistence is trained on 100 made-up wells of 20 years, with gas, water and two pressures, and forecasts 5 years
against a prediction of 6 months before. The results are then tiled to WELLS (20,000). Each copy's numbers get noise of
their own, so that the copies do not compress better than real wells would.
"""

import dataclasses
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from cbm import lifecycle
from cbm.learning.splits import TimeSplit
from cbm.production.data.field import Field
from cbm.production.evaluation.assessment import Backtested
from cbm.production.evaluation.origins import Backtesting
from cbm.production.forecasting.settings import LongTermSettings
from cbm.production.models.persistence import Persistence
from cbm.production.outputs.results import Outlook
from cbm.production.task import Production
from cbm.report.html import write_report
from cbm.stored.folder import write_tables

WELLS, MONTHS, HORIZON = 100, 240, 60
SIDE = 4000  # metres, of one copy
NOT_SHOWN = ("monthly", "yearly", "segments", "edits", "wells")
RNG = np.random.default_rng(0)
R = TypeVar("R", Backtested, Outlook)


def small_field() -> Field:
    age = np.arange(MONTHS)[:, None] - np.append(0, RNG.integers(0, 12, WELLS - 1))
    decline = np.exp(-np.abs(age) / RNG.uniform(80, 200, WELLS))
    values = np.stack([RNG.lognormal(8, 0.5, WELLS) * decline, 20 * decline, 2 * decline, decline], axis=-1)
    values *= RNG.lognormal(0, 0.15, values.shape)
    values[age < 0] = np.nan
    columns = {axis: RNG.uniform(0, SIDE, WELLS) for axis in "xy"} | {"thickness": 10.0, "gas_content": 14.0}
    wells = pd.DataFrame(columns, pd.Index([f"{number:05}" for number in range(WELLS)], name="well"))
    times = pd.date_range("2005-01-01", periods=MONTHS, freq="MS")
    return Field(values.astype(np.float32), ("gas", "water", "bhp", "casing_pressure"), times, wells, step="month")


def small_results(folder: Path) -> tuple[Backtested, Outlook]:
    field, task = (
        small_field(),
        Production(12, "metric", Backtesting(origins=4), tail=LongTermSettings(adapt=False, paths=50)),
    )
    fitted, scores = lifecycle.train(task, field, Persistence(), TimeSplit())
    write_tables(task.predict(field.until(MONTHS - 7), fitted, None, horizon=12), folder)
    return scores, task.predict(field, fitted, None, horizon=HORIZON, against=folder)


def noisy(values: np.ndarray) -> np.ndarray:
    return values * (1 + 0.02 * RNG.standard_normal(values.shape, np.float32))


def tiled_table(table: pd.DataFrame, copies: int) -> pd.DataFrame:
    """Rows with no well are the field's, and stay last."""
    own = table[table.well.notna()]
    tiled = pd.concat([own.assign(well=f"49-{copy:03}-" + own.well) for copy in range(copies)], ignore_index=True)
    tiled = tiled.assign(**{name: noisy(cells.to_numpy()) for name, cells in tiled.select_dtypes(float).items()})
    return pd.concat([tiled, table[table.well.isna()]], ignore_index=True)


def tiled_field(field: Field, copies: int) -> Field:
    wells = tiled_table(field.wells.reset_index(), copies).set_index("well")
    row, column = np.divmod(np.arange(len(wells)) // WELLS, np.ceil(np.sqrt(copies)))
    wells = wells.assign(x=wells.x + SIDE * column, y=wells.y + SIDE * row)
    return dataclasses.replace(field, values=noisy(np.tile(field.values, (1, copies, 1))), wells=wells)


def tiled(result: R, copies: int) -> R:
    parts = {
        name: tiled_table(table, copies)
        for name, table in vars(result).items()
        if isinstance(table, pd.DataFrame) and "well" in table and name not in NOT_SHOWN
    }
    if isinstance(result, Outlook):
        curves = result.life_curves
        segments = np.tile(curves.segments, copies)
        segments["well"] += curves.wells * np.arange(copies).repeat(len(curves.segments))
        segments["rate"] = noisy(segments["rate"])
        parts["life_curves"] = dataclasses.replace(curves, segments=segments, wells=curves.wells * copies)
    return dataclasses.replace(result, field=tiled_field(result.field, copies), **parts)


def opening(path: Path) -> dict[str, float]:
    """It is open once every chart and the map are drawn."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started, used = time.monotonic(), browser_cpu()
        page.goto(path.as_uri(), timeout=0)
        page.wait_for_selector("body[data-ready]", timeout=120_000)
        opened = {"seconds to open": time.monotonic() - started, "CPU seconds to open": browser_cpu() - used}
        started = time.monotonic()
        page.evaluate("""new Promise(done => {
            document.getElementById("map").once("plotly_relayout", () => requestAnimationFrame(() => setTimeout(done)));
            document.getElementById("next").click();
        })""")
        return opened | {"seconds to the next well": time.monotonic() - started}


def browser_cpu() -> float:
    return sum(sum(process.cpu_times()[:2]) for process in psutil.Process().children(recursive=True))


def main(wells: int) -> None:
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, small in zip(("backtest", "forecast"), small_results(folder), strict=True):
            result = tiled(small, wells // WELLS)
            started = time.process_time()
            write_report(name, result, folder, simulated=True)
            seconds, path = time.process_time() - started, folder / "report.html"
            rows[name] = {"MB": path.stat().st_size / 1e6, "CPU seconds to write": seconds} | opening(path)
    print(pd.DataFrame(rows).round(1).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
