"""How forecasts fare past the trained horizon, a year ahead, on the wells and dates that a run never saw.

Give it the folder of a run: python scripts/decline_extension.py RUN
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from cbm.runs.saved import load_model

from cbm.production import rolling
from cbm.production.field import Field
from cbm.production.fitted import Fitted
from cbm.production.outlook.projection import project

YEAR = 365
SPANS = ((1, 90), (91, YEAR), (YEAR - 29, YEAR))


def forecasts(field: Field, fitted: Fitted, origin: int) -> pd.DataFrame:
    """Gas from one origin, for the wells that are measured a year later."""
    history = field.until(origin)
    projection = project(history, fitted, np.full(len(field.names), origin), YEAR)
    actual = field.channel("gas")[origin + 1 : origin + 1 + YEAR].T
    last = rolling.last_value(history.channel("gas"))
    cells = np.nonzero(~np.isnan(actual) & ~np.isnan(actual[:, -1] + last)[:, None])
    rates, (p90, p10) = projection.rates[..., 0], (bound[..., 0] for bound in projection.bounds())
    return pd.DataFrame(
        {
            "lead": cells[1] + 1,
            "error": np.abs(rates - actual)[cells],
            "held": np.abs(projection.modelled[:, -1, :1] - actual)[cells],
            "persistence": np.abs(last[:, None] - actual)[cells],
            "covered": ((p90 <= actual) & (actual <= p10))[cells],
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, help="a run folder of a daily field, with the default horizon")
    parser.add_argument("--stride", type=int, default=60, help="days between origins")
    args = parser.parse_args()
    task, fitted = load_model(args.run / "model")
    field = task.load_data(args.run / "data")
    if unseen := sorted(set(field.names) - set(fitted.seen_wells)):
        field, first = field.select(unseen), 89
    else:
        first = field.times.get_loc(fitted.like.times[0])
    rows = pd.concat(forecasts(field, fitted, origin) for origin in range(first, len(field) - YEAR, args.stride))

    print(f"{field.name}: {len(field.names)} wells, {(rows.lead == YEAR).sum()} forecasts; gas MAE over persistence's")
    for low, high in SPANS:
        mean = rows[rows.lead.between(low, high)].mean(numeric_only=True)
        held = f" (holding the model's last value: {mean.held / mean.persistence:.2f})" * (low > fitted.horizon)
        print(f"days {low} to {high}: {mean.error / mean.persistence:.2f}{held}; the range holds {mean.covered:.0%}")


if __name__ == "__main__":
    main()
