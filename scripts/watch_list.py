"""Precision and recall of the watch list, with faults planted in a field's last weeks.

    cbm train output_dir=outputs/default
    cbm simulate output_dir=outputs/field
    python scripts/watch_list.py outputs/default --truth outputs/field/truth.parquet

Each trial cuts the field at a date that training never saw, and plants a fault in a few wells that were flowing. The
field has troubles of its own: with a simulation's noise-free rates, a listed well also counts as truly down if its last
week's rate is at least 10% below that of the week before the month began, or 30% below its best week of the two months
before that, or if it has made no gas for three days.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import cbm
from cbm.production.data.field import Field
from cbm.production.forecasting.status import FLOWING, StatusRules
from cbm.production.outputs.watch import watch_list

MONTH = 30
# The fewest and the most days before the end of the data at which each kind of fault begins.
KINDS = {
    "stop": (7, 25),
    "drop": (7, 25),
    "slide": (7, 25),
    "three-day stop": (3, 3),
    "old halving": (45, 45),
    "dead meter": (12, 12),
}


def plant(field: Field, count: int, rng: np.random.Generator) -> tuple[Field, dict[str, tuple[str, int]]]:
    """A drop or a slide takes 20% to 60%. A dead meter gives no readings, or its last one again and again.

    Returns each well's kind of fault, and its first step.
    """
    statuses = [StatusRules().of(field.until(len(field) - 1 - back)) for back in (MONTH, 2 * MONTH)]
    flowing = [well for well, each in enumerate(zip(*statuses, strict=True)) if {s.name for s in each} == {FLOWING}]
    values, faults = field.values.copy(), {}
    for well in rng.choice(flowing, count, replace=False):
        kind = str(rng.choice(list(KINDS)))
        days, loss, gas = rng.integers(*KINDS[kind], endpoint=True), rng.uniform(0.2, 0.6), values[:, well, 0]
        if kind == "dead meter":
            gas[-days:] = rng.choice([np.nan, gas[:-days][gas[:-days] > 0][-1]])
        else:
            slide = loss * np.arange(1, days + 1) / days
            gas[-days:] *= 1 - {"drop": loss, "slide": slide, "old halving": 0.5}.get(kind, 1)
        faults[field.names[well]] = kind, len(field) - days
    return replace(field, values=values), faults


def truly_fallen(path: Path, field: Field) -> pd.DataFrame:
    """[time, well]."""
    gas = pd.read_parquet(path).pivot(index="time", columns="well", values="gas").reindex(field.times)
    weekly, lately = gas.rolling(7).median(), gas.rolling(3).max()
    before = weekly.shift(MONTH).rolling(2 * MONTH, min_periods=1).max()
    return (weekly < 0.9 * weekly.shift(MONTH)) | (weekly < 0.7 * before) | (lately < 0.1 * weekly.shift(7))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="a run folder of a daily field, trained with split=time")
    parser.add_argument("--truth", type=Path, help="truth.parquet of the simulation that made the field")
    parser.add_argument("--trials", type=int, default=48)
    parser.add_argument("--faults", type=int, default=5, help="in each trial")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    run = cbm.load(args.run)
    fitted, field, rng = run.model.fitted, run.data, np.random.default_rng(args.seed)

    fallen = truly_fallen(args.truth, field) if args.truth else pd.DataFrame(False, field.times, field.names)
    planted, listed = [], []
    first = fitted.first_unseen(field).max() + MONTH
    for end in np.linspace(first, len(field) - 1, args.trials).astype(int):
        faulty, faults = plant(field.until(end), args.faults, rng)
        found = watch_list(faulty, fitted.pipeline(faulty), "metric").set_index("well")
        wells, since = list(found.index), found.since.astype(faulty.times.dtype).map(faulty.times.get_loc)
        planted += [
            {"kind": kind, "found": well in wells, "days off": abs(since.get(well, np.nan) - began)}
            for well, (kind, began) in faults.items()
        ]
        listed += [
            {"rank": rank, "planted": well in faults, "true": well in faults or fallen[well].iloc[end]}
            for rank, well in enumerate(wells, 1)
        ]

    faults, entries = pd.DataFrame(planted), pd.DataFrame(listed)
    name = f"{field.name} (simulated)" if field.simulated else field.name
    print(f"{name}: {len(faults)} faults in {args.trials} trials")
    print(f"recall {faults.found.mean():.0%}")
    for kind, rows in faults.groupby("kind"):
        print(f"  {kind}: {rows.found.mean():.0%} of {len(rows)}; its start {rows['days off'].median():g} days off")
    print(f"precision {entries.planted.mean():.0%}, of {len(entries) / args.trials:.1f} wells a list")
    print(f"precision of the first {args.faults}: {entries.planted[entries['rank'] <= args.faults].mean():.0%}")
    if args.truth:
        first_few = entries.true[entries["rank"] <= args.faults].mean()
        print(f"planted or truly down: {entries.true.mean():.0%}; of the first {args.faults}: {first_few:.0%}")


if __name__ == "__main__":
    main()
