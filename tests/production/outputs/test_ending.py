"""A stated abandonment rate ends every output alike, and with none no rate is too low."""

import numpy as np
import pandas as pd
import pytest

from cbm.production.outputs.volumes import Volumes
from cbm.production.scenarios.projection import Projection, origins_of
from tests.fields import make_field
from tests.production.fitting import DAYS, DECLINE, changed, field_of, predict, rows_of

GAS = 2000 * np.exp(-DECLINE * DAYS / 365.25)


@pytest.mark.slow
def test_the_budget_stops_where_the_reserves_do(fitted):
    plan = pd.DataFrame({"well": "B", "time": ["2022-04-01", "2022-05-01"], "shut_in": ["yes", "no"]})
    new = pd.DataFrame({"well": ["AA"], "start": ["2022-06-01"]})
    field = field_of({"A": GAS, "B": 2 * GAS})
    result = predict(field, changed(fitted, model=None), horizon=1800, abandonment=500, plan=plan, new_wells=new)
    reserves, totals = result.reserves.set_index("well"), result.totals.query("target == 'gas'").set_index("well")
    assert reserves.remaining_p50["A"] == pytest.approx((GAS[-1] - 500) / DECLINE * 365.25, rel=0.04)
    for well in ("A", "B"):
        assert rows_of(result.monthly, well).forecast.sum() == pytest.approx(reserves.remaining[well], rel=0.005)
        assert rows_of(result.rates, well, "water").forecast.iloc[-1] == 0
        flowing = rows_of(result.rates, well).query("p50 > 0").time.max()
        assert abs(result.segments.end[result.segments.well == well].max() - flowing).days < 31
    last = result.explanation.groupby("well").last()
    assert set(last.step[["A", "B"]]) == {"abandonment"} and last.change["A"] < 0
    np.testing.assert_allclose(last.gas, totals.forecast[last.index])
    effect = result.plan_effect.query("target == 'gas'").set_index("well")
    assert (effect.base["A"], effect.plan["B"]) == pytest.approx(tuple(totals.forecast[["A", "B"]]), rel=1e-5)


def test_with_no_stated_rate_a_small_well_keeps_its_reserves(fitted):
    result = predict(field_of({"A": GAS / 100}), changed(fitted, model=None))
    assert result.reserves.remaining_p50[0] == pytest.approx(GAS[-1] / 100 / DECLINE * 365.25, rel=0.01)
    assert "abandonment" not in set(result.explanation.step)


@pytest.mark.slow
def test_a_longer_horizon_does_not_change_where_paths_end(real):
    field = make_field(steps=400)
    rate = float(np.nanmedian(field.channel("gas")[-30:]))
    short, long, unended = (
        Volumes.of(Projection(field, real.pipeline(field), origins_of(field), horizon, abandonment=limit)).rates
        for horizon, limit in ((20, rate), (200, rate), (20, None))
    )
    np.testing.assert_allclose(short, long[:, :, :20], rtol=1e-5)
    assert 0 < short[0].sum() < 0.95 * unended[0].sum()
