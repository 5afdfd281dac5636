"""Chronos-2, a pretrained forecaster of any series, zero-shot: it learns nothing from the field."""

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
    source: str = "amazon/chronos-2"
    context: Count = 512

    targets = TARGETS

    def fit(self, train: Field, validation: Holdout) -> None:
        _pipeline(self.source)

    def load(self, folder: Path) -> None:
        """Only from this machine: the run may be a stranger's, and must not choose what is downloaded."""
        if not Path(self.source).is_dir():
            hub, cached = import_extra("huggingface_hub", "chronos"), None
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
        """The median, with each well and target as a series of its own."""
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
