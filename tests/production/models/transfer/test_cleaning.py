import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbm.production.models.transfer.cleaning import KalmanCleaner
from tests.fields import make_field


def clean(series, gain=1.0, **settings):
    cleaner = KalmanCleaner(**settings)
    cleaner.gains = [gain]
    return cleaner.fill(np.array(series, float)[:, None, None])[:, 0, 0]


def noisy_walk(steps):
    """Steps of variance 1 under noise of variance 2, for which the steady gain is 1/2."""
    rng = np.random.default_rng(0)
    return 1000 + rng.normal(size=steps).cumsum() + rng.normal(0, 2**0.5, steps)


def test_it_finds_the_gain_and_agrees_with_the_textbook_filter():
    readings, cleaner = noisy_walk(3000), KalmanCleaner()
    cleaner.fit(readings[:, None, None])
    assert cleaner.gains == [pytest.approx(0.5)]
    level, variance, levels = readings[0], 2.0, []
    for reading in readings:
        gain = (variance + 1) / (variance + 1 + 2)
        level, variance = level + gain * (reading - level), (1 - gain) * (variance + 1)
        levels.append(level)
    np.testing.assert_allclose(cleaner.fill(readings[:, None, None])[30:, 0, 0], levels[30:])


def test_a_gap_is_bridged_only_once_it_has_closed():
    # Over 10, 20, 30, 40 the filter gives 10, 15, 22.5, 31.25.
    np.testing.assert_allclose(clean([np.nan, 10, np.nan, np.nan, 40], 0.5), [np.nan, 10, 10, 10, 31.25])


def test_a_spike_goes_while_a_shut_in_a_step_and_a_ramp_stay():
    flat = [100] * 40
    np.testing.assert_array_equal(clean([*flat, 900, 100, 0, 0, 100, 50, 50])[40:], [100, 100, 0, 0, 100, 100, 50])
    ramp = 10.0 * np.arange(1, 80)
    np.testing.assert_allclose(clean(ramp), ramp)


@given(st.integers(1, 119))
def test_no_step_reads_a_later_one(steps):
    values = make_field(wells=3, steps=120).values.copy()
    values[50:60, 0], values[70::9] = np.nan, 5 * values[70::9]
    cleaner = KalmanCleaner()
    cleaner.gains = [0.3] * 4
    np.testing.assert_allclose(cleaner.fill(values[:steps]), cleaner.fill(values)[:steps], rtol=1e-6)
