"""Each generation of Chronos, as the library's own code with a few random weights, so that tests need no download."""

import tempfile
from functools import cache

import pytest
import torch

SIZES = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}
DECILES = [tenth / 10 for tenth in range(1, 10)]
INPUTS = {"context_length": 512, "input_patch_size": 16, "input_patch_stride": 16, "quantiles": DECILES}
PATCHES = INPUTS | {"use_reg_token": True, "output_patch_size": 16, "max_output_patches": 8}


def small_if_chronos(model):
    """Overrides for the model of this name."""
    return [f"model.source={checkpoint('Chronos2').name}"] if model == "chronos" else []


@cache
def checkpoint(generation):
    """A temporary folder with a checkpoint that the class `<generation>Pipeline` loads."""
    chronos = pytest.importorskip("chronos")
    torch.manual_seed(0)
    model = _model(chronos, generation)
    model.config.chronos_pipeline_class = f"{generation}Pipeline"
    folder = tempfile.TemporaryDirectory()
    model.save_pretrained(folder.name)
    return folder


def _model(chronos, generation):
    from transformers import T5Config, T5ForConditionalGeneration

    if generation == "Chronos3":
        return chronos.Chronos3Model(chronos.Chronos3Config(**SIZES, chronos_config=PATCHES))
    if generation == "Chronos2":
        return chronos.Chronos2Model(chronos.chronos2.Chronos2CoreConfig(**SIZES, chronos_config=PATCHES))
    config = T5Config(**SIZES, vocab_size=64, decoder_start_token_id=0)
    if generation == "ChronosBolt":
        config.chronos_config = INPUTS | {"prediction_length": 16}
        return chronos.chronos_bolt.ChronosBoltModelForForecasting(config)
    tokens = {"n_tokens": 64, "n_special_tokens": 2, "pad_token_id": 0, "eos_token_id": 1, "use_eos_token": True}
    sampling = {"num_samples": 3, "temperature": 1.0, "top_k": 50, "top_p": 1.0}
    tokenizer = {"tokenizer_class": "MeanScaleUniformBins", "tokenizer_kwargs": {"low_limit": 0, "high_limit": 3}}
    lengths = {"context_length": 32, "prediction_length": 16, "model_type": "seq2seq"}
    config.chronos_config = tokens | sampling | tokenizer | lengths
    return T5ForConditionalGeneration(config)
