"""Precision and recall of the watch list, with faults planted in a field's last month.

    cbm train output_dir=outputs/default
    cbm simulate output_dir=outputs/field
    python scripts/watch_list.py outputs/default --truth outputs/field/truth.parquet

Each trial cuts the field at a date that training never saw, and plants a fault in a few wells that were flowing. The
field has troubles of its own: with a simulation's noise-free rates, a listed well also counts as truly down if its last
week's rate is at least 10% below that of the week before the month began.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import cbm
from cbm.production.field import Field
from cbm.production.outlook.watch import month_in_review, watch_list
from cbm.production.stack.status import FLOWING, StatusRules

MONTH = 30
KINDS = ("stop", "drop", "slide")


def plant(field: Field, count: int, rng: np.random.Generator) -> tuple[Field, dict[str, str]]:
    """From 7 to 25 days before the end, the gas stops, drops by 20% to 60%, or slides until it is that much lower."""
    before = StatusRules().of(field.until(len(field) - 1 - MONTH))
    flowing = [well for well, status in enumerate(before) if status.name == FLOWING]
    values, faults = field.values.copy(), {}
    for well in rng.choice(flowing, count, replace=False):
        kind, days, loss = rng.choice(KINDS), rng.integers(7, 26), rng.uniform(0.2, 0.6)
        values[-days:, well, 0] *= 1 - {"stop": 1, "drop": loss, "slide": loss * np.arange(1, days + 1) / days}[kind]
        faults[field.names[well]] = kind
    return replace(field, values=values), faults


def truly_fallen(path: Path, field: Field) -> pd.DataFrame:
    """[time, well]."""
    gas = pd.read_parquet(path).pivot(index="time", columns="well", values="gas").reindex(field.times)
    weekly = gas.rolling(7).median()
    return weekly < 0.9 * weekly.shift(MONTH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="a run folder of a daily field, trained with split=time")
    parser.add_argument("--truth", type=Path, help="truth.parquet of the simulation that made the field")
    parser.add_argument("--trials", type=int, default=24)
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
        wells = list(watch_list(month_in_review(faulty, fitted.forecaster(faulty)), field.step, "metric").well)
        planted += [{"kind": kind, "found": well in wells} for well, kind in faults.items()]
        listed += [
            {"rank": rank, "planted": well in faults, "true": well in faults or fallen[well].iloc[end]}
            for rank, well in enumerate(wells, 1)
        ]

    faults, entries = pd.DataFrame(planted), pd.DataFrame(listed)
    name = f"{field.name} (simulated)" if field.simulated else field.name
    print(f"{name}: {len(faults)} faults in {args.trials} trials")
    print(
        f"recall {faults.found.mean():.0%}",
        *(f"{k} {v:.0%}" for k, v in faults.groupby("kind").found.mean().items()),
        sep="; ",
    )
    print(f"precision {entries.planted.mean():.0%}, of {len(entries) / args.trials:.1f} wells a list")
    print(f"precision of the first {args.faults}: {entries.planted[entries['rank'] <= args.faults].mean():.0%}")
    if args.truth:
        first_few = entries.true[entries["rank"] <= args.faults].mean()
        print(f"planted or truly down: {entries.true.mean():.0%}; of the first {args.faults}: {first_few:.0%}")


if __name__ == "__main__":
    main()
