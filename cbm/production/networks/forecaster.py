"""Fitting, running and saving a neural forecaster. A model supplies the body of its network."""

import copy
import json
import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from cbm.learning.trainer import Objective, Trainer
from cbm.production.data.field import Field
from cbm.production.data.leads import knots
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.imputation import BoostedImputer, Imputer
from cbm.production.inputs.excerpt import relative_windows
from cbm.production.inputs.recipe import Recipe
from cbm.production.inputs.relative import RelativeWindows
from cbm.production.inputs.samples import Samples
from cbm.production.inputs.series import Series, Statistics
from cbm.production.inputs.windows import Anchors, Windows, ZScoreWindows
from cbm.production.networks.loss import Loss
from cbm.production.networks.parts import Batch, Head, Network, Sizes
from cbm.settings import Chance, Count

WINDOWS: dict[str, type[Windows]] = {"relative": RelativeWindows, "zscore": ZScoreWindows}
CHUNK = 1024  # samples at a time outside training
MOST_VALIDATED = 15_000  # samples, after each epoch

Batcher = Callable[[np.ndarray, np.ndarray, torch.device], Batch]
"""From origins and wells."""


@dataclass
class NetworkForecaster(Forecaster):
    trainer: Trainer = Trainer()
    imputer: Imputer = field(default_factory=BoostedImputer)
    hidden: Count = 64
    window: Count | None = None
    dropout: Chance = 0.0
    channels: Sequence[str] | None = None
    recipe: Recipe = field(default=Recipe(), kw_only=True)

    cheap = True
    near_term = True
    network_type: ClassVar[type[Network]] = Network

    def __post_init__(self) -> None:
        super().__post_init__()
        self.windows_type = WINDOWS[self.trainer.scaling]
        self.fine_tuning = False
        self.statistics: Statistics

    @abstractmethod
    def body(self, sizes: Sizes) -> nn.Module:
        """A module from a `Batch` to [batch, hidden]."""

    def fit(self, train: Field, validation: Holdout) -> None:
        torch.manual_seed(self.trainer.seed)
        # A fine-tuned network keeps its channels, and takes the new field's statistics of those that it has.
        self.statistics = self.statistics.refitted(train) if self.fine_tuning else Statistics.of(train, self.channels)
        self.targets = self.windows_type.targets(self.statistics)
        self.imputer.fit(train.stack(self.statistics.channels))
        self.fit_wells(train)
        if not self.fine_tuning:
            self.horizon, self.length = validation.horizon, self.window or self.windows_type.usual_length(train.step)
        samples = Samples.training(train, self.targets, validation.horizon)
        origins = np.unique(samples.origins)
        windows = self.windows(train, origins)
        batcher = self.batcher(train, windows, origins)
        if not self.fine_tuning:
            self._build(batcher, windows, samples)
        device = self.trainer.torch_device
        self.network.to(device)
        loss = Loss(self.trainer, windows, samples, device)

        def training_loss(rows: np.ndarray) -> Tensor:
            batch = samples.take(rows)
            return loss.of_drawn(self._rates(batcher, windows, batch, device), batch.actual, rows)

        held = Samples.held_out(validation, self.targets)
        held = held.take(np.arange(0, len(held), math.ceil(len(held) / MOST_VALIDATED)))
        held_windows = self.windows(validation.field, validation.origins)
        held_batcher = self.batcher(validation.field, held_windows, validation.origins)

        def validation_loss() -> float:
            chunks = np.array_split(np.arange(len(held)), math.ceil(len(held) / CHUNK))
            rates = torch.cat([self._rates(held_batcher, held_windows, held.take(rows), device) for rows in chunks])
            return loss.of_all(rates.clamp(min=0), held.actual)

        body_rate = self.trainer.learning_rate * (self.recipe.body_rate if self.fine_tuning else 1)
        groups = [
            {"params": self.network.body.parameters(), "lr": body_rate},
            {"params": self.network.head.parameters()},
        ]
        objectives = [Objective(groups, training_loss)]
        trainer = self.trainer.for_wells(len(np.unique(samples.wells)))
        trainer.fit(type(self).__name__, self.network, objectives, len(samples), validation_loss, loss.chances)
        self.network.cpu()

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        batch, (base, scale, terms) = self.read(history, wells)
        with torch.no_grad():
            change = self.network(batch, torch.from_numpy(terms)).numpy()[:, :horizon]
        return np.maximum(base[:, None] + scale[:, None] * change, 0)

    def read(self, history: Field, wells: Sequence[str]) -> tuple[Batch, Anchors]:
        """The network's inputs at the end of `history`, and the anchors of its forecast."""
        history = history if self.uses_neighbours(history) else history.select(wells)
        kept = min(self.windows_type.lookback(history.step, self.length, self.recipe), len(history))
        windows = self.windows(history, np.array([kept - 1]), kept)
        origins, positions = np.full(len(wells), kept - 1), history.positions(wells)
        batch = self.batcher(history, windows, np.array([len(history) - 1]))(origins, positions, torch.device("cpu"))
        return batch, windows.anchors(origins, positions)

    def windows(self, field: Field, origins: np.ndarray, keep: int | None = None) -> Windows:
        """Of the last `keep` steps. It will be asked for no others among those than `origins`."""
        series = Series.of(field, self.statistics.channels, self.imputer, keep)
        if self.windows_type is RelativeWindows:
            return relative_windows(series, self.statistics, self.length, self.recipe, origins)
        return self.windows_type(series, self.statistics, self.length, self.recipe)

    def batcher(self, field: Field, windows: Windows, steps: np.ndarray) -> Batcher:
        """For origins at the given steps of `field`, of which `windows` may hold the last steps only."""

        def batch(origins: np.ndarray, wells: np.ndarray, device: torch.device) -> Batch:
            parts = windows.sequence(origins, wells), windows.context(origins, wells), np.zeros((0, 0), np.float32)
            return Batch(*(torch.from_numpy(part).to(device) for part in parts))  # type: ignore[arg-type]

        return batch

    def fit_wells(self, train: Field) -> None:
        """Learn what the model needs from the wells table."""

    def uses_neighbours(self, field: Field) -> bool:
        return False

    def resumed(self, trainer: Trainer) -> Self:
        model = copy.deepcopy(self)
        model.trainer = replace(trainer, scaling=self.trainer.scaling, loss=self.trainer.loss)
        model.fine_tuning = True
        return model

    def state(self) -> dict[str, Any]:
        """What is saved beside the weights."""
        learned = {"statistics": asdict(self.statistics), "sizes": asdict(self.sizes)}
        return learned | {"horizon": self.horizon, "length": self.length, "terms": self.terms}

    def restore(self, state: dict[str, Any]) -> None:
        self.statistics, self.sizes = Statistics(**state["statistics"]), Sizes(**state["sizes"])
        self.horizon, self.length, self.terms = state["horizon"], state["length"], state["terms"]
        self.targets = self.windows_type.targets(self.statistics)

    def save(self, folder: Path) -> None:
        (folder / "state.json").write_text(json.dumps(self.state()))
        weights = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
        (folder / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
        self.imputer.save(folder)

    def load(self, folder: Path) -> None:
        self.restore(json.loads((folder / "state.json").read_text()))
        self.network = self._network().eval()
        self.network.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
        self.imputer.load(folder)

    def _build(self, batcher: Batcher, windows: Windows, samples: Samples) -> None:
        first = samples.origins[:1], samples.wells[:1]
        batch = batcher(*first, torch.device("cpu"))
        self.sizes = Sizes(self.length, batch.sequence.shape[-1], batch.context.shape[-1], batch.nodes.shape[-1])
        self.terms = windows.anchors(*first).terms.shape[-1]
        self.network = self._network()

    def _network(self) -> Network:
        assert self.horizon is not None
        from_zero = self.trainer.scaling == "relative"
        leads = knots(self.horizon, self.recipe.knots)
        head = Head(self.hidden, leads, len(self.targets), self.terms, self.dropout, from_zero)
        return self.network_type(self.body(self.sizes), head)

    def _rates(self, batcher: Batcher, windows: Windows, samples: Samples, device: torch.device) -> Tensor:
        """[sample, lead, target]"""
        base, scale, terms = (torch.from_numpy(a).to(device) for a in windows.anchors(samples.origins, samples.wells))
        change = self.network(batcher(samples.origins, samples.wells, device), terms)
        return base[:, None] + scale[:, None] * change[:, : samples.future.shape[2]]
