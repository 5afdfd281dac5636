"""The tuned constants of the learned models' inputs and loss.

They are settings, so that they are saved with a model.
"""

from dataclasses import dataclass

from cbm.production.data.leads import KNOTS
from cbm.production.data.step import ByStep
from cbm.settings import Count, NotNegative, Positive, ProperShare, Settings

RATE_FEATURES = (
    *("few_median", "week_median", "level", "last_flowing", "quarter_best", "year_best"),
    *("month_mean", "quarter_mean", "year_mean", "previous"),
    *("week_trend", "month_trend", "level_month_trend", "quarter_trend", "half_year_trend", "year_trend"),
    *("week_unsteadiness", "month_unsteadiness", "half_year_unsteadiness"),
    *("since_flowing", "since_down", "since_change", "since_jump"),
    *("month_downtime", "year_downtime", "rate", "size", "unmeasured"),
)
OTHER_FEATURES = ("previous", "week_median", "month_median", "month_trend", "quarter_trend", "size", "unmeasured")
DAILY_TERMS = ("drift", "few_median", "week_median", "level")
# Month-to-month changes are mostly trend, whereas day-to-day changes are mostly noise.
MONTHLY_TERMS = (*DAILY_TERMS, "month_trend", "quarter_trend", "quarter_mean", "quarter_best")


@dataclass(frozen=True)
class Recipe(Settings):
    """The constants of the input features and of the loss. conf/task/production.yaml explains the numbers."""

    config_group = "recipe"

    paces: ByStep[tuple[Count, Count, Count]] = ByStep(day=(1, 7, 30), month=(1, 2, 4))
    spans: ByStep[tuple[Count, Count, Count, Count, Count]] = ByStep(day=(3, 7, 30, 90, 365), month=(2, 3, 6, 12, 36))
    softening: Positive = 20.0
    jump: Positive = 0.2
    floor_of_best: NotNegative = 0.1
    floor_flowing: Positive = 0.005
    floor_unflowed: Positive = 0.1
    floor_other: Positive = 0.2
    water_weight: ProperShare = 0.2
    nearness: NotNegative = 0.6
    body_rate: Positive = 0.1

    knots: tuple[Count, ...] = KNOTS
    """The candidate leads at which a model predicts directly; see `leads.knots`."""
    rate_features: tuple[str, ...] = RATE_FEATURES
    """The features of gas and of water, in the order in which a model reads them. `relative.py` computes them."""
    other_features: tuple[str, ...] = OTHER_FEATURES
    """The same for each of the other channels."""
    terms: ByStep[tuple[str, ...]] = ByStep(day=DAILY_TERMS, month=MONTHLY_TERMS)
    """The basis terms of a network's output; see `OutputScaling`."""
