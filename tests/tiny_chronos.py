"""Chronos-2's own code with a few random weights, so that its tests need no download."""

import tempfile
from functools import cache

import pytest
import torch


def small_if_chronos(model):
    """Overrides for the model of this name."""
    return [f"model.source={_saved().name}"] if model == "chronos" else []


@cache
def _saved():
    chronos2 = pytest.importorskip("chronos.chronos2")
    patches = {"input_patch_size": 16, "input_patch_stride": 16, "output_patch_size": 16, "max_output_patches": 8}
    deciles = [tenth / 10 for tenth in range(1, 10)]
    config = chronos2.Chronos2CoreConfig(
        d_model=8,
        d_kv=4,
        d_ff=8,
        num_layers=1,
        num_heads=2,
        chronos_config={"context_length": 512, "quantiles": deciles, "use_reg_token": True, **patches},
    )
    folder = tempfile.TemporaryDirectory()
    torch.manual_seed(0)
    chronos2.Chronos2Model(config).save_pretrained(folder.name)
    return folder
