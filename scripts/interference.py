"""The share of new wells' gas that is taken from their neighbours, on simulated basins, beside the rule that counts it.

    python scripts/interference.py

Five places of forty are left undrilled for six years. The next thirty are run with and without wells there. The rule's
constant was chosen on the seeds 0 to 3, which are not these.
"""

import numpy as np
import pandas as pd
from basins import basin
from cbm.production.scenarios.drilling.interference import Interference

from cbm.production.data.step import DAYS_A_MONTH, DAYS_A_YEAR
from cbm.production.forecasting.neighbours.ages import rates_by_age, type_curve
from cbm.production.forecasting.neighbours.kriging import NeighbourSettings
from cbm.production.lives import spacing_area

SEEDS, SPACINGS, YEARS = range(6, 9), (200, 350, 600), np.array([2, 5, 10, 30])
DAYS = np.r_[np.full(12, DAYS_A_MONTH / 4), np.full(357, DAYS_A_MONTH)]


def shares(seed: int, spacing: int) -> pd.DataFrame:
    made, settings = basin(seed, spacing, undrilled=5), NeighbourSettings()
    new, wells = np.isnan(made.bhp), made.field.wells
    drawn_down = np.nanmedian(made.bhp) + 5 * np.exp(-DAYS.cumsum() / 100)[:, None]
    change = made.future(np.where(new, drawn_down, made.bhp), DAYS) - made.future(made.bhp, DAYS)
    to_date = change.cumsum(axis=0)[DAYS.cumsum().searchsorted(YEARS * DAYS_A_YEAR - 1)]
    own = to_date[:, new]

    rate = np.nanmean(type_curve(rates_by_age(made.field, "gas"))[: settings.months])
    rule = Interference.of(made.wells[new], wells, spacing_area(wells), rate, settings.half_taken)
    counted = (own * [rule.share_taken(np.full(new.sum(), years)) for years in YEARS]).sum(axis=1)
    columns = {"true": -to_date[:, ~new].sum(axis=1) / own.sum(axis=1), "counted": counted / own.sum(axis=1)}
    return pd.DataFrame({"spacing": spacing, "years": YEARS, **columns})


if __name__ == "__main__":
    rows = pd.concat([shares(seed, spacing) for spacing in SPACINGS for seed in SEEDS])
    print(rows.pivot_table(["true", "counted"], "spacing", "years").round(2).to_string())
    print("Mean absolute error:", (rows.counted - rows.true).abs().groupby(rows.years).mean().round(2).to_dict())
