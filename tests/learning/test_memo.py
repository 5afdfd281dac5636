from dataclasses import replace

import numpy as np
import pytest

from cbm.learning.memo import MEMO, Memo, digest
from cbm.learning.splits import TimeSplit
from cbm.learning.trainer import Trainer
from cbm.production.evaluation.origins import Schedule
from cbm.production.imputation import BoostedImputer
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.models.bpnn import Bpnn
from tests.fields import make_field
from tests.parts import train_and_validation

FIELD = make_field(wells=4, steps=120)


def forecast(field=FIELD, **changes):
    settings = {"trainer": Trainer(epochs=1, epoch_size=512), "imputer": BoostedImputer(trees=2)} | changes
    model = Bpnn(**settings)
    model.fit(*train_and_validation(field, TimeSplit(), Schedule(5, 20, None, 1)))
    assert model.network.head.linear.weight.any()  # or it would be persistence, whatever it read
    return model.forecast(field, field.names, 5)


def test_a_fit_from_kept_inputs_equals_a_fresh_one_and_makes_none_again(monkeypatch):
    MEMO.clear()
    fresh = forecast()
    for maker in (
        "imputation.BoostedImputer._train_boosters",
        "imputation.BoostedImputer._fill_in_chunks",
        "inputs.cached_windows.CachedWindows._compute_tables",
    ):
        monkeypatch.setattr(f"cbm.production.{maker}", None)
    np.testing.assert_array_equal(forecast(), fresh)


def test_kept_inputs_equal_the_whole_windows(monkeypatch):
    kept = forecast()
    monkeypatch.setattr(
        "cbm.production.networks.forecaster.relative_windows", lambda *given: RelativeWindows(*given[:-1])
    )
    np.testing.assert_array_equal(forecast(), kept)


def one_record_changed(step):
    values = FIELD.values.copy()
    values[step, 0, 0] = 50
    return replace(FIELD, values=values)


@pytest.mark.parametrize(
    "change",
    [
        {"field": one_record_changed(30)},
        {"field": one_record_changed(-2)},
        {"imputer": BoostedImputer(trees=2, seed=1)},
        {"window": 5},
        {"recipe": Recipe(softening=10)},
        {"channels": ["gas", "bhp"]},
    ],
)
def test_nothing_is_reused_after_a_change(change):
    usual = forecast()
    after_another = forecast(**change)
    MEMO.clear()
    np.testing.assert_array_equal(after_another, forecast(**change))
    assert not np.array_equal(after_another, usual)


def test_it_stays_within_its_bytes_and_drops_what_was_used_longest_ago():
    memo, made = Memo(25_000), []
    for key, size in [("a", 10), ("b", 10), ("a", 10), ("c", 10), ("huge", 30), ("a", 10), ("b", 10)]:
        memo.get(key, lambda key=key, size=size: made.append(key) or {"x": np.zeros(1000 * size, np.uint8)})
        assert memo.bytes <= 25_000
    assert made == ["a", "b", "c", "huge", "b"]


def test_a_digest_tells_shapes_and_types_apart():
    zeros = np.zeros(4, np.float32)
    assert len({digest(each) for each in (zeros, zeros.reshape(2, 2), zeros.view(np.int32), zeros[:0])}) == 4
