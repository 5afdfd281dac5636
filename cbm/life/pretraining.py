"""Makes the shipped weights, from simulation alone."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from cbm.errors import Diverged, UserError
from cbm.life import loss
from cbm.life.calibration import Calibration, common_share, ranks
from cbm.life.examples import Examples, examples_of
from cbm.life.features import describe
from cbm.life.layout import Layout
from cbm.life.model import LifeModel
from cbm.life.network import Network, draw_running
from cbm.life.prior.fields import fields

Progress = Callable[[int, dict[str, float]], None]
REPORTS = 50
EXAMPLES_A_FIELD = 96
ORIGINS_A_FIELD = 10


@dataclass(frozen=True)
class Settings:
    """The defaults make the shipped weights."""

    fields: int = 22_000
    held_out_fields: int = 400
    steps: int = 24_000
    batch: int = 512
    paths: int = 4
    """Drawn for each example in each step."""
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    seed: int = 14_001
    layout: Layout = field(default_factory=Layout)

    def __post_init__(self) -> None:
        if min(self.fields, self.held_out_fields, self.steps, self.batch, self.paths - 1) < 1 or self.seed < 0:
            raise UserError("Pre-training needs counts of 1 or more, at least 2 paths, and a seed of 0 or more.")


def pretrain(folder: Path, settings: Settings | None = None, on_progress: Progress | None = None) -> LifeModel:
    """Saves the model in `folder`. `on_progress` gets the step, and the losses in training and on held-out fields."""
    settings = settings or Settings()
    names = tuple(describe(next(fields(settings.seed)), np.array([0]), settings.layout).features)
    training = simulated_examples(settings.fields, settings.seed, settings.layout, names)
    held_out = simulated_examples(settings.held_out_fields, settings.seed + 1, settings.layout, names)
    with torch.random.fork_rng():
        torch.manual_seed(settings.seed)
        network = trained(training, held_out, settings, on_progress or (lambda step, losses: None))
    common = common_share(ranks(network, held_out, settings.layout, width=1.0), held_out.origin)
    model = LifeModel(network, settings.layout, names, Calibration(width=1.0, common=common))
    model.save(folder)
    return model


def simulated_examples(count: int, seed: int, layout: Layout, names: tuple[str, ...]) -> Examples:
    random = np.random.default_rng(seed)
    parts = []
    for number, lives in enumerate(islice(fields(seed), count)):
        # Most fields are asked about in their first ten years, and some in their first months or after thirty.
        months = random.lognormal(np.log(44), 1.0, ORIGINS_A_FIELD) - 5
        origins = np.unique(months.clip(0, 420).astype(int))
        part = examples_of(lives, origins, layout, names, EXAMPLES_A_FIELD, random)
        parts.append(replace(part, features=part.features.half(), origin=part.origin + 1000 * number))
    return Examples.joined(parts)


def trained(training: Examples, held_out: Examples, settings: Settings, on_progress: Progress) -> Network:
    network = Network(training.features.shape[1], settings.layout)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )
    warm_up = max(settings.steps // 50, 1)
    recent = []
    for step in range(1, settings.steps + 1):
        pace = min(step / warm_up, 1 - (step - 1) / settings.steps)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * pace
        batch = training[torch.randint(len(training), (settings.batch,))]
        total = loss.total(_losses(network, batch, settings))
        if not total.isfinite():
            raise Diverged(f"The loss is not finite at step {step}. Lower the learning rate.")
        optimiser.zero_grad()
        total.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()
        recent.append(total.item())
        if step % max(settings.steps // REPORTS, 1) == 0 or step == settings.steps:
            with torch.no_grad():
                parts = _losses(network, held_out, settings)
            losses = {"loss": float(np.mean(recent)), "held_out_loss": loss.total(parts).item()}
            on_progress(step, losses | {f"held_out_{name}": part.item() for name, part in parts.items()})
            recent = []
    return network


def _losses(network: Network, examples: Examples, settings: Settings) -> dict[str, torch.Tensor]:
    encoding = network.encode(examples.features.float())
    draws = torch.randn(len(examples), settings.paths, settings.layout.draws)
    running = draw_running(encoding.odds, examples.flowing, draws)
    parts = loss.scores(examples, encoding, network.decode(encoding, draws, running), running, settings.layout)
    weights = loss.importance(examples)
    return {name: (part * weights).sum() / weights.sum() for name, part in parts.items()}
