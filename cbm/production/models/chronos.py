"""Chronos-2, a pretrained general-purpose forecaster. It is used zero-shot, with no training on the field."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cbm.errors import Unsuitable, import_extra
from cbm.production import rolling
from cbm.production.data.field import TARGETS, Field
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.settings import Count


@dataclass
class Chronos(Forecaster):
    """`model=chronos`. It needs the `chronos` extra."""

    source: str = "amazon/chronos-2"
    """A model's name on Hugging Face, or a local folder."""
    context: Count = 512
    """The number of past steps that the model reads."""

    targets = TARGETS

    def fit(self, train: Field, validation: Holdout) -> None:
        """Load the pretrained model, downloading it if necessary."""
        _pipeline(self.source)

    def load(self, folder: Path) -> None:
        """Load the pretrained model from this machine only, so that someone else's run cannot trigger a download."""
        if not Path(self.source).is_dir():
            hub = import_extra("huggingface_hub", "chronos")
            cached = None
            with suppress(ValueError):  # not a name on Hugging Face
                cached = hub.try_to_load_from_cache(self.source, "config.json")
            if not isinstance(cached, str):
                raise Unsuitable(
                    f"This run uses {self.source}, which is not on this machine. If you trust it, fetch it with: "
                    "cbm train model=chronos model.source=NAME"
                )
            self.source = str(Path(cached).parent)
        _pipeline(self.source)

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        """Return the median forecast, treating each well and target as a separate series."""
        positions = history.positions(wells)
        series = np.stack([rolling.tail(history.channel(name), self.context) for name in self.targets], axis=-1)
        series = series[:, positions].transpose(1, 2, 0)  # [well, target, time]
        measured = ~np.isnan(series).all(axis=-1)
        rates = np.zeros((*measured.shape, horizon), np.float32)
        if measured.any():
            medians, _ = _pipeline(self.source).predict_quantiles(
                series[measured][:, None], prediction_length=horizon, quantile_levels=[0.5]
            )
            rates[measured] = [median[0, :, 0].numpy() for median in medians]
        return np.maximum(rates, 0).transpose(0, 2, 1)


@cache
def _pipeline(source: str) -> Any:
    chronos = import_extra("chronos", "chronos")
    try:
        return chronos.Chronos2Pipeline.from_pretrained(source, use_safetensors=True, trust_remote_code=False)
    except OSError as error:
        raise Unsuitable(
            f"Could not load {source} from Hugging Face or from a folder. "
            "Connect to the internet once, or set model.source to a folder that holds the model."
        ) from error
