"""What a run keeps: the model, its baselines, and what it was trained on."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbm.surrogate.cases import GRID, Curves
from cbm.surrogate.models.baselines import baselines
from cbm.surrogate.models.proxy import Proxy

SLACK = 0.005  # of each end of the trained range, for pressures that were rounded or converted


@dataclass(frozen=True)
class FittedProxy:
    model: Proxy
    baselines: dict[str, Proxy]
    phases: list[str]
    horizon: float
    """Days."""
    bhp: list[float]
    """The lowest and highest pressure of the training cases, in MPa."""
    swing: float
    """The most that the pressure of a training case moved, up and down together, in MPa."""
    onset: float
    """The m³ at which gas counts as having started."""
    data: str
    """The digest of the dataset."""
    seen: list[str]
    """`fingerprints` of the training and validation cases."""

    @property
    def time(self) -> np.ndarray:
        return GRID * self.horizon

    def outside(self, bhp: np.ndarray) -> np.ndarray:
        return (bhp < self.bhp[0] * (1 - SLACK)) | (bhp > self.bhp[1] * (1 + SLACK))

    def save(self, folder: Path) -> None:
        for proxy in (self.model, *self.baselines.values()):
            proxy.save(folder)
        facts = {key: value for key, value in vars(self).items() if key not in ("model", "baselines")}
        (folder / "fitted.json").write_text(json.dumps(facts))

    @classmethod
    def load(cls, model: Proxy, folder: Path) -> "FittedProxy":
        fitted = cls(model, baselines(), **json.loads((folder / "fitted.json").read_text()))
        for proxy in (model, *fitted.baselines.values()):
            proxy.load(folder, fitted.phases)
        return fitted


def fingerprints(curves: Curves) -> list[str]:
    """Of each case's numbers, since other datasets use the same names."""
    numbers = np.hstack([curves.bhp, *curves.volumes.values()]).astype(np.float32)
    return [hashlib.sha256(row.tobytes()).hexdigest()[:12] for row in numbers]
