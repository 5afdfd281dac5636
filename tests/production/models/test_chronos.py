import numpy as np
import pytest
import torch

from cbm.errors import UserError
from cbm.production.models.chronos import Chronos
from tests.fields import make_field
from tests.tiny_chronos import checkpoint

chronos = pytest.importorskip("chronos")
FIELD = make_field(wells=3, steps=60)
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("generation", ["Chronos", "ChronosBolt", "Chronos2", "Chronos3"])
def test_a_well_gets_the_median_that_the_checkpoints_own_class_gives_for_that_well_alone(generation):
    source = checkpoint(generation).name
    rates = Chronos(source, context=60, seed=4).forecast(FIELD, FIELD.names, 5)
    pipeline = getattr(chronos, f"{generation}Pipeline").from_pretrained(source)
    torch.manual_seed(4)
    median, _ = pipeline.predict_quantiles([torch.tensor(FIELD.channel("water")[:, 2])], 5, [0.5])
    assert rates.shape == (3, 5, 2)
    assert rates[2, :, 1].any()
    np.testing.assert_allclose(rates[2, :, 1], median[0].flatten().clamp(min=0), rtol=1e-4, atol=1e-4)


def test_another_kind_of_checkpoint_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "t5"}')
    with pytest.raises(UserError, match="Not a Chronos config"):
        Chronos(str(tmp_path)).load(tmp_path)
