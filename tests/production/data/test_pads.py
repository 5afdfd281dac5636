import numpy as np
import pytest

from cbm.errors import UserError
from cbm.production.data.pads import make_pads
from cbm.runs.launch import compose
from cbm.stored.blueprints import build


@pytest.mark.parametrize("lag", [0, 10, 23])
def test_each_follower_repeats_its_own_leader_after_the_lag(lag):
    field = make_pads(pads=3, pad_size=3, days=400, lag=lag, noise=0, own_swing=0, gaps=0)
    changes, labels = np.diff(np.log(field.channel("gas")), axis=0), list(field.wells.label)
    leaders = [well for well, label in enumerate(labels) if label.endswith("leader")]
    assert len(leaders) == 3
    for well, label in enumerate(labels):
        for leader in leaders if label.endswith("follower") else []:
            correlation = np.corrcoef(changes[lag:, well], changes[: len(changes) - lag, leader])[0, 1]
            same_pad = labels[leader] == label.replace("follower", "leader")
            assert correlation == pytest.approx(int(same_pad), abs=1e-4 if same_pad else 0.2)


def test_the_option_is_simulated_and_has_pythons_defaults():
    field = build(compose("train", ["dataset=pads"])["dataset"])
    assert field.simulated and field.digest() == make_pads().digest() != make_pads(seed=1).digest()


def test_a_field_too_large_to_hold_is_refused():
    with pytest.raises(UserError, match="past the limit"):
        make_pads(pads=10**6)
