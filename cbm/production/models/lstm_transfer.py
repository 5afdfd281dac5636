"""The transfer paper's model: an LSTM pre-trained on source wells, and fine-tuned for each target well."""

import copy
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
import safetensors.torch
import torch
from torch import nn

from cbm.errors import Unsuitable, UserError
from cbm.learning.progress import Epoch, announce
from cbm.learning.trainer import Trainer
from cbm.production.data.field import Field
from cbm.production.data.target_split import MIN_PRODUCING, producing_span
from cbm.production.forecaster import Forecaster, Holdout, Plan
from cbm.production.imputation import Imputer
from cbm.production.models.transfer.cleaning import KalmanCleaner
from cbm.production.models.transfer.examples import (
    Examples,
    Scaler,
    inputs_of,
    signature,
)
from cbm.production.models.transfer.network import (
    Alignment,
    Lstm,
    Rates,
    Shape,
    converged,
    hidden_mmd,
    learn,
    pretrained,
)
from cbm.production.models.transfer.selection import select
from cbm.production.models.transfer.sources import Library
from cbm.settings import Count, NotNegative

MAX_TARGETS = 200
TARGET_COLUMNS = [
    *("target_well", "method", "source_wells", "windows", "epochs", "converged", "best_epoch"),
    *("mmd2_before", "mmd2_after"),
]
PAPER_TRAINER = Trainer(
    epochs=100,
    epoch_size=640,
    batch_size=32,
    patience=15,
    optimizer="adam",
    learning_rate=0.002,
    weight_decay=0.0,
    schedule="constant",
    clip=None,
    loss="squared",
    scaling="zscore",
)


@dataclass(frozen=True)
class TargetFit:
    method: str
    network: Lstm
    epochs: list[Epoch]
    sources: Sequence[str] = ()
    source_converged: bool = True
    mmd: tuple[float, float] = (np.nan, np.nan)
    """Before and after fine-tuning."""

    def row(self, well: str, windows: int) -> tuple:
        """In the order of `TARGET_COLUMNS`."""
        both_converged = self.source_converged and converged(self.epochs)
        best = self.epochs[-1].best_epoch if self.epochs else 0
        return well, self.method, ", ".join(self.sources), windows, len(self.epochs), both_converged, best, *self.mmd


@dataclass
class LstmTransfer(Forecaster):
    """The targets are the training wells that the validation data follow. Each gets a network and a scaler.

    Any other well is forecast by a general network, pre-trained on all wells, and is scaled on its history so far.
    """

    trainer: Trainer = PAPER_TRAINER
    imputer: Imputer = field(default_factory=KalmanCleaner)
    method: Literal["scratch", "frozen", "finetune"] = "finetune"
    sources: Count | Sequence[str] | None = 1
    channels: Sequence[str] | None = None
    hidden: Count = 128
    layers: Count = 2
    window: Count = 5
    pretraining_head_rate: NotNegative | None = None
    lstm_rate: NotNegative = 1e-5
    head_rate: NotNegative = 1e-4
    finetune_patience: Count = 4
    mmd_weight: NotNegative = 0.0
    lookback: Count = 120
    """Steps that the cleaning reads before a window."""
    mmd_stops: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mmd_weight and (self.method != "finetune" or self.trainer.batch_size < 4):
            raise UserError("model.mmd_weight needs model.method=finetune, and trainer.batch_size of 4 or more.")
        self.fine_tuning = False
        self.general: Lstm
        self.remembered: np.ndarray  # made-up windows like the general network's, for a later alignment

    def fit(self, train: Field, validation: Holdout) -> None:
        gas = dict(zip(train.names, train.channel("gas").T, strict=True))
        spans = {well: producing_span(rates) for well, rates in gas.items() if (rates > 0).sum() >= MIN_PRODUCING}
        if not spans:
            raise Unsuitable(f"No training well has {MIN_PRODUCING} {train.step}s of gas. Use a longer history.")
        targets = [well for well in validation.field.wells.index[validation.active.any(axis=0)] if well in spans]
        if len(targets) > MAX_TARGETS:
            raise Unsuitable(
                f"This model fits a network for each of at most {MAX_TARGETS} wells, and here are {len(targets)}. "
                "Name the wells that matter, with split=targets split.test_wells=[...]."
            )
        if not self.fine_tuning:
            self.read_channels, self.horizon = list(train.channels), validation.horizon
        self.imputer.fit(train.stack(self.read_channels))
        inputs = inputs_of(train, self.read_channels, self.imputer)
        frames = {
            well: pd.DataFrame({name: values[span, position] for name, values in inputs.items()}, dtype=float)
            for (well, span), position in zip(spans.items(), train.positions(list(spans)), strict=True)
        }
        self.tables = {} if self.fine_tuning else self._choose_features(list(frames.values()))
        chosen = {well: frame[self.features].to_numpy() for well, frame in frames.items()}
        scalers = {well: Scaler.of(values) for well, values in chosen.items()}
        library = Library(
            {
                well: Examples.of(values, gas[well][spans[well]], scalers[well], self.window, validation.horizon)
                for well, values in chosen.items()
            }
        )
        self._fit_general(library)
        self.scalers = {well: scalers[well] for well in targets}
        self.signatures = {well: signature(gas[well]) for well in targets}
        self._fit_targets(library, self._held_out(validation))

    def _choose_features(self, wells: list[pd.DataFrame]) -> dict[str, pd.DataFrame]:
        if unknown := [name for name in self.channels or () if name not in wells[0]]:
            raise UserError(f"model.channels names {unknown[0]}. Choose from: {', '.join(wells[0])}.")
        selection = select(wells)
        self.features = list(dict.fromkeys(["gas", *(selection.features if self.channels is None else self.channels)]))
        return selection.tables

    def _held_out(self, validation: Holdout) -> dict[str, Examples]:
        field, held = validation.field, {}
        inputs = self._inputs(field)
        for well, scaler in self.scalers.items():
            position = field.wells.index.get_loc(well)
            gas = field.channel("gas")[:, position]
            examples = Examples.of(inputs[:, position], gas, scaler, self.window, validation.horizon)
            held[well] = examples.at(validation.origins[validation.active[:, position]])
        return held

    def _fit_general(self, library: Library) -> None:
        if self.fine_tuning:
            self.general_converged = converged(self._fine_tune(self.general, *library.pooled(None), self.remembered))
        else:
            self.general, self.general_converged = self._pretrained(library, None)
            self.remembered = (
                _made_up(library.sample(None), self.trainer.seed) if self.mmd_weight else np.empty(0, np.float32)
            )

    def _fit_targets(self, library: Library, held: dict[str, Examples]) -> None:
        self.networks, rows, curves = nn.ModuleList(), [], []
        ranking = library.ranking([] if self.fine_tuning else list(held))
        for well, examples in held.items():
            sources = None if self.fine_tuning else library.sources(well, self.sources, ranking)
            own = library.wells[well]
            if self.method == "scratch" or sources == []:
                fit = self._from_scratch(own, examples)
            else:
                fit = self._transferred(library, sources, own, examples)
            self.networks.append(fit.network)
            curves.append(fit.epochs)
            rows.append(fit.row(well, len(own)))
        targets = pd.DataFrame(rows, columns=TARGET_COLUMNS)
        self.tables |= {"targets.csv": targets, "source_ranking.csv": ranking}
        all_converged = bool(targets.converged.all()) if rows else self.general_converged
        _announce_mean(self.method, [curve for curve in curves if curve], all_converged)

    def _from_scratch(self, own: Examples, held: Examples) -> TargetFit:
        network = Lstm(self._shape, self.trainer.seed)
        return TargetFit("scratch", network, learn(network, self.trainer, self._first_rates, own, held))

    def _transferred(self, library: Library, sources: list[str] | None, own: Examples, held: Examples) -> TargetFit:
        if sources:
            network, source_converged = self._pretrained(library, sources)
        else:
            network, source_converged = copy.deepcopy(self.general), self.general_converged
        windows = self.remembered if self.fine_tuning else library.sample(sources)
        before = hidden_mmd(network, own, windows)
        epochs = self._fine_tune(network, own, held, windows) if self.method == "finetune" else []
        after = hidden_mmd(network, own, windows)
        return TargetFit(self.method, network, epochs, sources or ["all wells"], source_converged, (before, after))

    def _pretrained(self, library: Library, sources: list[str] | None) -> tuple[Lstm, bool]:
        """A copy, and whether it converged."""
        examples = library.pooled(sources, in_passes=self.trainer.epoch_size is None)
        return copy.deepcopy(pretrained(self._shape, self.trainer, self._first_rates, *examples))

    def _fine_tune(self, network: Lstm, train: Examples, held: Examples, source: np.ndarray) -> list[Epoch]:
        trainer = replace(self.trainer, patience=self.finetune_patience)
        alignment = Alignment(source, self.mmd_weight, self.mmd_stops) if self.mmd_weight else None
        return learn(network, trainer, Rates(self.lstm_rate, self.head_rate), train, held, alignment)

    @property
    def _shape(self) -> Shape:
        assert self.horizon is not None
        return Shape(len(self.features), self.hidden, self.layers, self.horizon, self.trainer.scaling == "relative")

    @property
    def _first_rates(self) -> Rates:
        return Rates(self.trainer.learning_rate, self.pretraining_head_rate or self.trainer.learning_rate)

    def _inputs(self, field: Field, keep: int | None = None) -> np.ndarray:
        """[time, well, feature]"""
        inputs = inputs_of(field, self.read_channels, self.imputer, keep)
        return np.stack([inputs[name] for name in self.features], axis=-1)

    def forecast(self, history: Field, wells: Sequence[str], horizon: int, plan: Plan | None = None) -> np.ndarray:
        history = history.select(wells)
        recent, gas = self._inputs(history, self.window + self.lookback), history.channel("gas")
        steps = np.maximum(np.arange(len(recent) - self.window, len(recent)), 0)
        networks, rates = dict(zip(self.scalers, self.networks, strict=True)), []
        for well, position in zip(wells, history.positions(wells), strict=True):
            if self._is_target(well, gas[:, position]):
                network, scaler = networks[well], self.scalers[well]
            else:
                own = self._inputs(history.select([well]))[producing_span(gas[:, position]), 0]
                network, scaler = self.general, Scaler.of(own)
            window = pd.DataFrame(scaler.scale(recent[steps, position])).bfill().fillna(0).to_numpy()
            with torch.no_grad():
                rates.append(scaler.rates(network(torch.tensor(window[None]))[0][0, :horizon].numpy()))
        return np.stack(rates)[..., None]

    def _is_target(self, well: str, gas: np.ndarray) -> bool:
        return self.signatures.get(well) == signature(gas)

    def describe(self, history: Field, wells: Sequence[str]) -> dict[str, pd.DataFrame]:
        return {name: table for name, table in self.tables.items() if len(table)}

    def remarks(self, field: Field) -> list[str]:
        gas = dict(zip(field.names, field.channel("gas").T, strict=True))
        notes = [f"The network reads {', '.join(self.features)}."]
        if not any(self._is_target(well, rates) for well, rates in gas.items()):
            notes.append("No well here was fine-tuned: all are forecast by the network pre-trained on all wells.")
        elif self.method != "scratch" and (self.tables["targets.csv"].method == "scratch").any():
            notes.append("A well with no other to learn from was fitted from scratch.")
        if self.fine_tuning:
            notes.append("This model is fine-tuned by its own recipe: of trainer, it takes max_steps, device and seed.")
        return notes

    def resumed(self, trainer: Trainer) -> Self:
        """It keeps its own recipe, and every new target starts from the general network."""
        model = copy.deepcopy(self)
        model.trainer = replace(self.trainer, max_steps=trainer.max_steps, device=trainer.device, seed=trainer.seed)
        model.method, model.fine_tuning = "finetune", True
        return model

    def save(self, folder: Path) -> None:
        state = {name: getattr(self, name) for name in ("read_channels", "features", "horizon", "signatures")}
        state |= {"scalers": {well: asdict(scaler) for well, scaler in self.scalers.items()}}
        (folder / "state.json").write_text(json.dumps(state))
        tensors = self._modules().state_dict() | {"remembered": torch.from_numpy(self.remembered)}
        copies = {name: tensor.clone() for name, tensor in tensors.items()}
        (folder / "weights.safetensors").write_bytes(safetensors.torch.save(copies))
        for name, table in self.tables.items():
            table.to_parquet((folder / name).with_suffix(".parquet"))
        self.imputer.save(folder)

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "state.json").read_text())
        self.read_channels, self.features = state["read_channels"], state["features"]
        self.horizon, self.signatures = state["horizon"], state["signatures"]
        self.scalers = {well: Scaler(**scaler) for well, scaler in state["scalers"].items()}
        self.general, self.networks = Lstm(self._shape), nn.ModuleList(Lstm(self._shape) for _ in self.scalers)
        tensors = safetensors.torch.load_file(folder / "weights.safetensors")
        self.remembered = tensors.pop("remembered").numpy()
        self._modules().load_state_dict(tensors)
        self.tables = {f"{path.stem}.csv": pd.read_parquet(path) for path in sorted(folder.glob("*.parquet"))}
        self.imputer.load(folder)

    def _modules(self) -> nn.Module:
        return nn.ModuleDict({"general": self.general, "targets": self.networks})


def _made_up(windows: np.ndarray, seed: int) -> np.ndarray:
    """Normal draws with the windows' mean and covariance, since a saved model holds no records."""
    flat = windows.reshape(len(windows), -1).astype(float)
    covariance = np.atleast_2d(np.cov(flat, rowvar=False, bias=True))
    drawn = np.random.default_rng(seed).multivariate_normal(flat.mean(axis=0), covariance, len(flat))
    return drawn.reshape(windows.shape).astype(np.float32)


def _announce_mean(name: str, curves: list[list[Epoch]], all_converged: bool) -> None:
    """One loss curve for all the targets. A fit that has stopped keeps its last losses."""
    length = max(map(len, curves), default=0)
    for number in range(1, length + 1):
        epochs = [curve[min(number, len(curve)) - 1] for curve in curves]
        train, validation = np.mean([(epoch.train_loss, epoch.val_loss) for epoch in epochs], axis=0).tolist()
        best = max(epoch.best_epoch or 0 for epoch in epochs)
        announce(Epoch(name, number, train, validation, number == length and not all_converged, best))
    if not length and not all_converged:  # only pre-training took place, which has no curve
        announce(Epoch(name, 0, np.nan, np.nan, out_of_budget=True))
