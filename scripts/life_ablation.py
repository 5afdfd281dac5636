"""What the life model's prior, its adapting and each input bring, beside Arps, Chronos-2 and the last rate.

    python scripts/life_ablation.py production.csv --wells wells.csv --cuts 2014-07-01 2015-07-01

Each forecast sees the field up to a cut, and is scored on the gas of every well on record in the last three months.
`well` is the sum of |P50 - actual| over the sum of actuals, `field` the error of the summed means, averaged over the
cuts, and `covered` the share of producing wells between P90 and P10. `--chronos` needs the `chronos` extra.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from cbm.errors import import_extra
from cbm.life import LifeModel, MonthlyHistories
from cbm.life.examples import draw_examples
from cbm.life.histories import CHANNELS, DAYS_A_MONTH
from cbm.life.pretraining import PretrainingSettings, train_network
from cbm.production.data.field import Field
from cbm.production.forecasting.methods.life import INPUTS
from cbm.production.lives import lives_of
from cbm.production.models.chronos import Chronos
from cbm.production.reading import read_field
from cbm.reservoir.decline import fit_decline

FROM_SCRATCH = PretrainingSettings(steps=400, batch=256, learning_rate=1e-3)


def forecasts(
    lives: MonthlyHistories, wells: np.ndarray, months: int, seed: int, peer: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """Each method's name, and its gas rates as [path, well, month]."""

    def gas(model: LifeModel, seen: MonthlyHistories, positions: np.ndarray = wells) -> np.ndarray:
        return model.paths(seen, positions, months, seed=seed)[..., 0]

    yield "Hold the last three months' rate", np.stack([held(lives.gas[:, well], months) for well in wells])[None]
    yield "Arps", np.stack([arps(lives.gas[:, well], months) for well in wells])[None]
    if peer:
        yield "Chronos-2", chronos(lives.gas[:, wells], months)[None]
    prior = LifeModel.pretrained()
    yield "The field's own past, with no prior", gas(from_scratch(prior, lives, seed), lives)
    yield (
        "Pre-trained, each well by itself",
        np.hstack([gas(prior, alone(lives, well), np.array([0])) for well in wells]),
    )
    yield "Pre-trained", gas(prior, lives)
    yield "Pre-trained and adapted", gas(prior.adapted(lives, seed), lives)
    for name in INPUTS:
        if np.isfinite(getattr(lives, name)).any():
            fewer = lives.without(name)
            yield f"The same without {name}", gas(prior.adapted(fewer, seed), fewer)


def held(gas: np.ndarray, months: int) -> np.ndarray:
    return np.full(months, np.nan_to_num(pd.Series(gas[-3:]).mean()))


def arps(gas: np.ndarray, months: int) -> np.ndarray:
    """A well with no gas in its last two months stays shut in."""
    if not (gas[-2:] > 0).any():
        return np.zeros(months)
    days = (np.arange(len(gas) + months) + 0.5) * DAYS_A_MONTH
    fit = fit_decline(days[: len(gas)], gas)
    return fit.curve.rate(days[len(gas) :] - fit.start)


def chronos(gas: np.ndarray, months: int) -> np.ndarray:
    """[well, month]: its medians, from [month, well]."""
    pipeline = import_extra("chronos", "chronos").Chronos2Pipeline.from_pretrained(Chronos.source)
    medians, _ = pipeline.predict_quantiles(gas.T[:, None].copy(), prediction_length=months, quantile_levels=[0.5])
    return np.maximum([median[0, :, 0].numpy() for median in medians], 0)


def alone(lives: MonthlyHistories, well: int) -> MonthlyHistories:
    channels = {name: getattr(lives, name)[:, [well]] for name in CHANNELS}
    facts = {name: getattr(lives, name)[[well]] for name in ("gas_in_place", "x", "y")}
    return MonthlyHistories(**channels, **facts, names=(lives.names[well],))


def from_scratch(like: LifeModel, lives: MonthlyHistories, seed: int) -> LifeModel:
    origins = np.arange(len(lives) - 1)
    examples = draw_examples(lives, origins, like.layout, like.features, 30_000, np.random.default_rng(seed))
    torch.manual_seed(seed)
    return replace(like, network=train_network(examples, examples[:1], FROM_SCRATCH, lambda step, losses: None))


def actual(field: Field, origin: int, years: int) -> np.ndarray:
    """[well] m³. Gaps inside a well's records are interpolated; after its last, it makes nothing."""
    rates = pd.DataFrame(field.channel("gas")).interpolate(limit_area="inside").fillna(0).to_numpy(float)
    steps = round(years * field.step.per_year)
    if origin + steps >= len(field):
        raise SystemExit(f"The records end less than {years} years after {field.label(origin)}. Give an earlier cut.")
    return rates[origin + 1 : origin + 1 + steps].sum(axis=0) * field.step.days


def volumes(field: Field, cut: str, horizons: list[int], seed: int, peer: bool) -> Iterator[pd.DataFrame]:
    origin = int(field.times.searchsorted(pd.Timestamp(cut) if field.dated else int(cut), side="right")) - 1
    if origin < 1:
        raise SystemExit(f"The records begin at {field.label(0)}. Give a later cut than {cut}.")
    lives = lives_of(field.until(origin))
    wells = np.flatnonzero(~np.isnan(lives.gas[-3:]).all(axis=0))
    made = {years: actual(field, origin, years)[wells] for years in horizons}
    for method, rates in forecasts(lives, wells, 12 * max(horizons), seed, peer):
        for years in horizons:
            paths = rates[..., : 12 * years].sum(axis=2) * DAYS_A_MONTH
            p90, p50, p10 = np.quantile(paths, [0.1, 0.5, 0.9], axis=0)
            covered = np.where(
                (made[years] > 0) & (len(paths) > 1), (p90 <= made[years]) & (made[years] <= p10), np.nan
            )
            columns = {"forecast": paths.mean(axis=0), "p50": p50, "actual": made[years], "covered": covered}
            yield pd.DataFrame(columns).assign(method=method, cut=cut, years=years)


def scores(rows: pd.DataFrame) -> pd.Series:
    totals = rows.groupby("cut")[["forecast", "actual"]].sum()
    well = (rows.p50 - rows.actual).abs().sum() / rows.actual.sum()
    field = (totals.forecast / totals.actual - 1).abs().mean()
    return pd.Series({"well": well, "field": field, "covered": rows.covered.mean()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("production", type=Path, help="a production table, or a folder that `cbm check` wrote")
    parser.add_argument("--wells", type=Path)
    parser.add_argument("--cuts", nargs="+", required=True, help="the last date, or step number, that is known")
    parser.add_argument("--years", nargs="+", type=int, default=[1, 3])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chronos", action="store_true")
    args = parser.parse_args()
    field = read_field(args.production, args.wells)
    if not field.calendar:
        raise SystemExit("Cuts need a calendar that the wells share, and this field's steps are each well's own age.")
    rows = pd.concat(part for cut in args.cuts for part in volumes(field, cut, args.years, args.seed, args.chronos))
    table = rows.groupby(["years", "method"], sort=False).apply(scores)
    print(f"{field.name}{' (simulated)' if field.simulated else ''}, cut at {', '.join(args.cuts)}")
    for years in args.years:
        print(f"\n{years}-year volumes\n{table.loc[years].round(3).to_string(na_rep='', index_names=False)}")


if __name__ == "__main__":
    main()
