import numpy as np

from cbm.life import MonthlyHistories
from cbm.life.noise import monthly_noise


def test_the_rise_to_first_gas_is_not_taken_for_outages():
    rise = np.array([0, 0, 0, 0, 20, 300, 700, 900, 950, 960, 950, 940.0])[:, None].repeat(40, axis=1)
    nothing, nowhere = np.full_like(rise, np.nan), np.full(40, np.nan)
    lives = MonthlyHistories(
        rise, np.ones_like(rise), nothing, nothing, tuple(map(str, range(40))), nowhere, nowhere, nowhere
    )
    assert monthly_noise(lives).min() > 0.8
