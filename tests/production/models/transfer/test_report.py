import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cbm.learning.intervals import median_interval
from cbm.report.fits import Fit
from cbm.report.transfer.experiment import contrasts, pairs, pooled, ratios
from cbm.report.transfer.figures import pretraining, targets
from cbm.runs.launch import compose


@pytest.fixture
def fits(tmp_path):
    """Against scratch, fine-tuning quarters the error of A and doubles that of B."""
    rows = pd.DataFrame({"well": ["A", "A", "B", "B"], "target": "gas", "actual": [100.0, 0, 10, 20]})
    rows = rows.assign(time=[1, 2, 1, 2], lead=1)
    misses = {"scratch": [8, 8, 1, 1], "finetune": [2, 2, 2, 2], "persistence": [1, 1, 0, 0]}
    for arm, miss in misses.items():
        (tmp_path / arm).mkdir()
        rows.assign(forecast=rows.actual + miss).to_parquet(tmp_path / arm / "backtest.parquet")
    targets = {"target_well": ["A", "B"], "source_wells": ["007", "008"], "epochs": 9, "converged": [True, False]}
    pd.DataFrame(targets).to_csv(tmp_path / "finetune/targets.csv", index=False)
    return [Fit(arm, 0, {}, tmp_path / arm) for arm in misses]


def test_mape_is_over_producing_steps_which_are_counted(fits):
    row = pooled(fits).table.set_index("arm").loc["finetune"]
    assert row["MAPE, %"] == pytest.approx((2 + 20 + 10) / 3)
    assert (row["MAE"], row["producing steps"], row["converged"]) == (2, "3 of 4", "1 of 2")


def test_each_target_counts_once_and_negative_transfer_is_counted(fits):
    row = contrasts(fits).table.iloc[0]
    assert (row["arm"], row["against"], row["reads"], row["worse on"]) == ("finetune", "scratch", "unclear", "1 of 2")
    assert row["ratio of MAE"].startswith("0.707")
    assert pairs(fits).table.source.tolist() == ["007", "008"]
    assert [label.get_text() for label in ratios(fits).axes[0].get_yticklabels()] == ["scratch", "finetune"]


def test_a_contrast_with_a_fit_that_did_not_converge_is_inconclusive(fits):
    fits[0].metrics["out_of_budget"] = 1.0
    assert list(contrasts(fits).table.reads) == ["inconclusive", "unclear"]


def test_the_figures_draw_the_arms_forecasts(fits):
    measured, forecast = pretraining(fits).axes[0].lines
    assert (list(measured.get_ydata()), list(forecast.get_ydata())) == ([100, 0], [108, 8])
    small = targets(fits).axes[0]
    assert small.get_title() == "B" and [line.get_ydata()[0] for line in small.lines] == [10, 11, 12, 10]


def test_the_small_sample_arms_all_have_one_loss():
    arms = compose("ablate", ["experiment=small_sample"], resolve=False)["experiment"]["arms"]
    lstms = [arm["overrides"] for arm in arms.values() if "model=lstm_transfer" in arm["overrides"]]
    assert ["trainer.loss=absolute" in overrides for overrides in lstms] == [True] * 7


def test_the_interval_ends_where_the_signed_rank_test_starts_to_reject():
    values = np.random.default_rng(0).standard_cauchy(12)
    _, low, high = median_interval(values)
    shifts = (low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9)
    assert [stats.wilcoxon(values - shift).pvalue <= 0.05 for shift in shifts] == [True, False, False, True]
