"""The life model: its weights, and what can be done with them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from cbm.errors import UserError
from cbm.life.adapting import adapt
from cbm.life.calibration import Calibration
from cbm.life.histories import MonthlyHistories
from cbm.life.layout import VERSION, Layout
from cbm.life.network import Network
from cbm.life.paths import outlook_of, sample

SHIPPED = Path(__file__).parent / "weights"
WEIGHTS, DESCRIPTION = "life.safetensors", "life.json"


@dataclass(frozen=True, eq=False)
class LifeModel:
    network: Network
    layout: Layout
    features: tuple[str, ...]
    """In the order in which the network reads them."""
    calibration: Calibration

    @classmethod
    def pretrained(cls) -> Self:
        return cls.load(SHIPPED)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that fixes its paths."""
        described = repr((self.layout, self.features, self.calibration)).encode()
        return hashlib.sha256(described + save(self.network.state_dict())).hexdigest()

    def adapted(self, lives: MonthlyHistories, seed: int = 0, max_steps: int | None = None) -> Self:
        """A new model, fitted to the field's own past as far as that helps on wells that it was not fitted to."""
        with torch.enable_grad():
            network, calibration = adapt(
                self.network, self.calibration, self.layout, self.features, lives, seed, max_steps
            )
        return replace(self, network=network, calibration=calibration)

    def paths(
        self, lives: MonthlyHistories, wells: Sequence[int] | np.ndarray, months: int, count: int = 200, seed: int = 0
    ) -> np.ndarray:
        """float32 [path, well, month, (gas, water)]: mean m³/d in the months after the origin.

        `wells` are positions in `lives`. One with no records is a new well that starts in the first month. Water is 0
        in a field that has recorded none.
        """
        if not 1 <= months <= self.layout.periods[-1] or count < 1:
            raise UserError(f"Ask for 1 to {self.layout.periods[-1]} months, and for at least one path.")
        outlook = outlook_of(lives, self.network, self.layout, self.features)
        positions = np.array(wells, dtype=np.int64)
        return sample(lives, outlook, self.network, self.layout, self.calibration, positions, months, count, seed)

    def save(self, folder: Path) -> None:
        described = {
            "version": VERSION,
            "layout": asdict(self.layout),
            "features": self.features,
            "calibration": asdict(self.calibration),
        }
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / WEIGHTS).write_bytes(save(self.network.state_dict()))
        (folder / DESCRIPTION).write_text(json.dumps(described) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            described = json.loads(Path(folder, DESCRIPTION).read_text())
            if described["version"] != VERSION:
                raise UserError(
                    f"The life model in {folder} was saved by another version of cbm. Use that, or train again."
                )
            sizes = described["layout"]
            sizes |= {name: tuple(spans) for name, spans in sizes.items() if isinstance(spans, list)}
            layout = Layout(**sizes)
            weights = load_file(Path(folder, WEIGHTS))
            with torch.random.fork_rng():  # new layers draw first weights, which must not move a caller's stream
                network = Network(weights["entry.weight"].shape[1], layout)
            network.load_state_dict(weights)
            return cls(network, layout, tuple(described["features"]), Calibration(**described["calibration"]))
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise UserError(
                f"{folder} holds no whole life model ({WEIGHTS} and {DESCRIPTION}). Train again."
            ) from error
