"""Our models beside Chronos-2 and neuralforecast's N-HiTS, on the same origins: error, seconds and memory.

    python -m venv peers && peers/bin/pip install neuralforecast pyarrow
    python scripts/benchmark.py --peer-python peers/bin/python dataset=tdgcn split.cutoff=1450 backtest.stride=7

Settings go to `cbm train`; give paths in full. Chronos-2 needs the `chronos` extra. Errors are gas MAE as a ratio to
persistence. Seconds and memory are of the whole process: reading, fitting, validation, the test and, for cbm, the
report and MLflow. "forecast ms" is the CPU time in which a loaded model forecasts every well from one origin.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import CBM, measured

import cbm
from cbm.production import rolling
from cbm.production.data.training_wells import last_seen

MODELS = ["persistence", "gcn_bigru", "xgboost", "ensemble", "chronos"]


def ours(model: str, overrides: list[str], scratch: Path) -> dict[str, float]:
    cost = measured([*CBM, "train", *overrides, f"model={model}", f"output_dir={model}"], scratch)
    metrics = json.loads((scratch / model / "metrics.json").read_text())
    scores = {f"1 to {span}": metrics[f"mae_ratio_{span}"] for span in spans(scratch / model)}
    scores |= {name: metrics.get(name, np.nan) for name in ("coverage", "pinball", "water_mae_ratio")}
    return scores | cost | {"forecast ms": 1000 * forecast_seconds(scratch / model)}


def spans(run: Path) -> list[int]:
    names = json.loads((run / "metrics.json").read_text())
    return sorted(int(name.removeprefix("mae_ratio_")) for name in names if name.startswith("mae_ratio_"))


def forecast_seconds(run: Path) -> float:
    loaded = cbm.load(run)
    fitted, field = loaded.model.fitted, loaded.own_data()
    seconds = []
    for back in (4, 3, 2, 1):
        started = time.process_time()
        fitted.model.forecast(field.until(len(field) - back), field.names, fitted.horizon)
        seconds.append(time.process_time() - started)
    return float(np.median(seconds[1:]))


def nhits(python: str, scratch: Path) -> dict[str, float]:
    """On the training data and the test rows of the persistence run."""
    run = scratch / "persistence"
    loaded = cbm.load(run)
    fitted, field = loaded.model.fitted, loaded.own_data()
    rows = pd.read_parquet(run / "backtest.parquet").query("target == 'gas'")
    rows = rows.assign(step=field.times.get_indexer(rows.origin), column=field.wells.index.get_indexer(rows.well))
    cases = rows.groupby(["step", "column"])
    gas = field.channel("gas")
    recorded = np.arange(len(field))[:, None] <= rolling.last_index(~np.isnan(gas))[-1]
    seen = last_seen(fitted.seen, field).dropna()
    known = np.where(recorded, rolling.carry(gas), np.nan)[: field.times.searchsorted(seen.max(), side="right")]
    problem = {"gas": rolling.carry(gas), "train": known[:, field.positions(list(seen.index))]}
    np.savez(scratch / "problem.npz", **problem, cases=list(cases.groups), horizon=fitted.horizon)
    cost = measured([python, str(Path(__file__).resolve().with_name("nhits.py")), "problem.npz", "nhits.npy"], scratch)
    forecast = np.load(scratch / "nhits.npy")[cases.ngroup(), rows.lead - 1]
    last_value = np.nan_to_num(rolling.carry(gas))[rows.step, rows.column]  # the run's own forecast has well status
    error, naive = (rows.actual - forecast).abs(), (rows.actual - last_value).abs()
    return {f"1 to {n}": error[rows.lead <= n].sum() / naive[rows.lead <= n].sum() for n in spans(run)} | cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--models", default=",".join(MODELS[1:]))
    parser.add_argument("--peer-python", help="the python of an environment with neuralforecast")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        models = dict.fromkeys(["persistence", *filter(None, args.models.split(","))])
        table = {model: ours(model, args.overrides, Path(folder)) for model in models}
        if args.peer_python:
            table["N-HiTS"] = nhits(str(Path(args.peer_python).absolute()), Path(folder))
    print(pd.DataFrame(table).T.dropna(axis=1, how="all").round(3).to_string())


if __name__ == "__main__":
    main()
