"""Freeze what this release stores, so that every later release can be tested on it.

    python scripts/freeze.py tests/formats/format-N.tar.xz

The archive has tiny runs of made-up data (one for each family of model and each task), an MLflow store, a study, a
sweep and an experiment. Beside each run lie the answers of `cbm eval` and `cbm predict`. It also has a budget with
edits, a plan and a new well, and its review three months later. `commands.json` says how each was made.
"""

import json
import shutil
import socket
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import chdir, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cbm.cli import main

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.fields import make_field, write_field

NOWHERE = "/frozen"  # stands for the folder that the archive was made in
TABLE = "dataset=table dataset.production={0}/production.csv dataset.wells={0}/wells.csv trainer=quick"
# Adapted weights of the life model take 1.4 MB a copy, so only one run has them.
DAILY = TABLE.format("daily") + " horizon=8 backtest.origins=2 tail.adapt=false"
MONTHS = TABLE.format("monthly") + " backtest.origins=2"
MONTHLY = MONTHS + " horizon=4 tail.adapt=false"
YOUNG = TABLE.format("young") + " tail.adapt=false"
NETWORK = "model.hidden=4 impute.trees=2"
MEMBERS = "model.members.gcn_bigru.hidden=4 model.members.bpnn.hidden=4 model.members.xgboost.trees=3"
CORES = "task=gas_content dataset=logs dataset.samples=cores.csv window=1 trainer=quick"
CASES = "task=surrogate dataset=runs dataset.cases=cases.csv trainer=quick"
RUNS = {
    "gcn_bigru": f"{DAILY} {NETWORK}",
    "paper": f"{DAILY} {NETWORK} trainer=paper trainer.max_steps=20 split=wells graph=shuffled",
    "gcn": f"{DAILY} model=gcn model.hidden=4 impute=none graph=knn",
    "serial": f"{DAILY} model=gcn_bigru_serial model.hidden=4 impute=last",
    "lstm": f"{DAILY} model=lstm model.hidden=4 impute=kalman split=zone",
    "monthly": f"{MONTHLY} {NETWORK} model=bpnn units=field",
    "finetuned": f"{DAILY} init=runs/gcn_bigru split=all",
    "xgboost": f"{DAILY} model=xgboost model.trees=4 impute.trees=2",
    "ensemble": f"{DAILY} model=ensemble {MEMBERS} impute=last",
    "linear": f"{DAILY} model=linear",
    "persistence": f"{DAILY} model=persistence",
    "arps": f"{MONTHLY} model=arps",
    "simulation": f"{DAILY} model=simulation",
    "lstm_transfer": f"{DAILY} model=lstm_transfer model.hidden=4 split=targets split.count=2",
    "attention": f"{DAILY} model=attention_bigru model.hidden=4 impute=last graph=learned",
    "neighbour_linear": f"{DAILY} model=neighbour_linear",
    "handed_over": f"{MONTHS} model=bpnn model.hidden=4 impute=last",
    "decline": f"{MONTHLY} model=linear tail.follows=decline ranges.recalibrate_from=0 status.stays_down=2",
    "life": f"{MONTHLY} model=life tail.paths=40",
    "young": f"{YOUNG} {NETWORK}",
    "cgan": f"{CORES} model=cgan",
    "log_ridge": f"{CORES} model=log_ridge split=kfold split.folds=2",
    "log_xgboost": f"{CORES} model=log_xgboost model.trees=4",
    "log_mean": f"{CORES} model=log_mean",
    "lstm_proxy": f"{CASES} model=lstm_proxy model.units.first=4 model.units.second=4",
    "drawdown": f"{CASES} model=drawdown",
}
STUDY = f"tune {DAILY} model=xgboost impute=last trials=2 output_dir=study"
EXPERIMENT = f"ablate experiment=baselines {DAILY} impute=last trainer.max_steps=2 seeds=1 output_dir=experiment"
SWEEP = f"train -m {DAILY} model=linear model.lags=2,3 output_dir=sweep"
BUDGET = (
    "predict run=runs/monthly dataset.production=earlier/production.csv horizon=12 abandonment=10 "
    "edits=edits.csv plan=plan.csv new_wells=new_wells.csv output_dir=budget"
)
REVIEW = "predict run=runs/monthly horizon=9 edits=budget against=budget output_dir=review"
ENGINEERS_FILES = {
    "edits.csv": "well,multiplier,rate (Mcf/d),secant_decline,b,comment\nW01,0.8,,,,choked\nW02,,20,0.3,0.5,my curve\n",
    "plan.csv": "well,date,bhp (MPa),shut_in\nW03,2025-02-01,0.3,\nW04,2025-04-01,,yes\n",
    "new_wells.csv": "well,start,x,y\nN1,2025-03-01,1500,500\n",
}


def write_data() -> None:
    daily = make_field(wells=6, steps=150)
    values = daily.values.copy()
    values[-5:, 4, :2] = 0  # down
    values[-40:, 5, :2] = 0  # shut in
    write_field(replace(daily, values=values), Path("daily"))
    monthly = make_field(wells=4, steps=60, step="month", gaps=False)
    write_field(monthly, Path("monthly"))
    write_field(monthly.until(56), Path("earlier"))
    write_field(daily.until(39), Path("young"))
    for name, text in ENGINEERS_FILES.items():
        Path(name).write_text(text)

    rng = np.random.default_rng(0)
    density = rng.uniform(1.3, 1.8, 48).round(3)
    cores = {
        "well": np.repeat([f"C{number}" for number in range(8)], 6),
        "depth (m)": np.tile(500 + 1.5 * np.arange(6), 8),
        "dt (us/m)": rng.uniform(380, 450, 48).round(1),
        "density (g/cm3)": density,
        "gas content (m3/t)": (40 - 16 * density + rng.normal(0, 0.1, 48)).round(2),
    }
    pd.DataFrame(cores).to_csv("cores.csv", index=False)

    days = np.linspace(0, 10, 21)
    schedules = [[5] * 3, [15] * 3, *rng.uniform(5, 15, (8, 3)).round(1)]
    cases = pd.concat(
        pd.DataFrame({"case": f"r{number}", "time": days, "bhp": np.interp(days, [0, 5, 10], bhp)})
        for number, bhp in enumerate(schedules)
    )
    cases["gas (m3/d)"] = 100 * (15 - cases.bhp)
    cases["water (m3/d)"] = 2 * (15 - cases.bhp)
    cases.to_csv("cases.csv", index=False)
    Path("schedule.csv").write_text("time,bhp\n0,12\n5,8\n")


def cbm(command: str) -> None:
    if main(command.split()):
        raise SystemExit(f"Failed: cbm {command}")


def make_runs() -> dict[str, dict[str, str]]:
    commands = {}
    for name, settings in RUNS.items():
        request = {DAILY: "horizon=20", YOUNG: "horizon=20", MONTHS: "horizon=9", CORES: "", CASES: "plan=schedule.csv"}
        asked = next(words for start, words in request.items() if settings.startswith(start))
        commands[name] = {"train": settings, "predict": asked, "eval": "split=time" if "split=all" in settings else ""}
        cbm(f"train {settings} output_dir=runs/{name}")
        for verb in ("predict",) if settings.startswith(YOUNG) else ("eval", "predict"):
            cbm(f"{verb} run=runs/{name} {commands[name][verb]} output_dir=answers/{name}/{verb}")
    return commands


def drop_pictures(folder: Path) -> None:
    """They are most of the bytes, and nothing reads them."""
    for pattern in ("*.html", "*.png", "*.xlsx"):
        for path in folder.rglob(pattern):
            path.unlink()


def forget_machine(folder: Path) -> None:
    replacements = {str(folder): NOWHERE, socket.gethostname(): "elsewhere"}
    for path in folder.rglob(".*.location"):
        path.write_text(path.read_text("utf-8").replace(str(folder), NOWHERE), "utf-8")
    for path in (*folder.rglob("*.yaml"), *folder.rglob("*.json")):
        path.write_text(path.read_text("utf-8").replace(f"{folder}/", ""), "utf-8")
    for path in folder.rglob("*.db"):
        with closing(sqlite3.connect(path)) as database:
            dump = "\n".join(database.iterdump())
        for old, new in replacements.items():
            dump = dump.replace(old, new)
        path.unlink()
        with closing(sqlite3.connect(path)) as database:
            database.executescript(dump)


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    archive = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_data()
        # The store that is kept holds one run, the study, the experiment and the sweep.
        cbm(f"train {RUNS['gcn_bigru']} output_dir=logged")
        cbm(STUDY)
        cbm(EXPERIMENT)
        cbm(SWEEP)
        shutil.copytree("outputs", "kept", ignore=shutil.ignore_patterns(".launcher"))
        commands = {"runs": make_runs(), "study": STUDY, "experiment": EXPERIMENT, "sweep": SWEEP}
        commands |= {"budget": BUDGET, "review": REVIEW}
        cbm(BUDGET)
        cbm(REVIEW)
        shutil.rmtree("outputs")
        shutil.rmtree("logged")
        Path("kept").rename("outputs")
        Path("commands.json").write_text(json.dumps(commands, indent=1))
        drop_pictures(Path(scratch))
        forget_machine(Path(scratch).resolve())
        with tarfile.open(archive, "w:xz", preset=9) as packed:
            for path in sorted(Path().iterdir()):
                packed.add(path, filter=anonymous)
