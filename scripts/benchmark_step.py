"""CPU time of one training step of GCN-BiGRU under the paper's recipe, beside a plain PyTorch loop.

    OMP_NUM_THREADS=1 python scripts/benchmark_step.py [dataset=tdgcn] [--steps 500] [--repeats 5]

The plain loop trains the same network on the same batches, written with `GCNConv`, `nn.GRU` and `torch.optim.Adam`. Its
batches are built beforehand and not timed. cbm's time includes building its batches. The two take turns.
"""

import argparse
import time
from dataclasses import replace
from statistics import median
from unittest import mock

import numpy as np
import torch
from torch import nn
from torch_geometric.nn import GCNConv

from cbm.learning.loop import TrainingLoop
from cbm.production.evaluation.origins import Backtesting
from cbm.production.inputs.samples import ForecastSamples
from cbm.runs.arguments import Arguments
from cbm.runs.launch import compose
from cbm.stored.blueprints import build


class PlainGcnBiGru(nn.Module):
    def __init__(self, features: int, node_features: int, hidden: int) -> None:
        super().__init__()
        self.gru = nn.GRU(features, hidden, batch_first=True, bidirectional=True)
        self.join = nn.Linear(2 * hidden, hidden)
        self.first = GCNConv(node_features, hidden, normalize=False)
        self.second = GCNConv(hidden, hidden, normalize=False)
        self.gates = nn.ModuleList(nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, hidden)) for _ in range(2))
        self.head = nn.Linear(hidden, 1)

    def forward(self, batch):
        temporal = self.join(torch.cat([*self.gru(batch.sequence)[1]], dim=-1)).relu()
        near = self.first(batch.nodes, batch.edges[0], batch.weights[0])[: batch.near].relu()
        spatial = self.second(near, batch.edges[1], batch.weights[1])[batch.own].relu()
        return self.head(self.gates[0](temporal).sigmoid() * temporal + self.gates[1](spatial).sigmoid() * spatial)


def our_milliseconds(model, train, validation, steps: int) -> float:
    """Times one epoch, without the validation after it."""
    seconds, train_epoch = [], TrainingLoop._train_epoch

    def timed(*arguments) -> None:
        started = time.process_time()
        train_epoch(*arguments)
        seconds.append(time.process_time() - started)

    model.trainer = replace(model.trainer, epochs=1, epoch_size=model.trainer.batch_size * steps)
    with mock.patch.object(TrainingLoop, "_train_epoch", timed):
        model.fit(train, validation)
    return 1000 * seconds[0] / steps


def plain_milliseconds(model, train, steps: int) -> float:
    samples = ForecastSamples.training(train, ["gas"], 1)
    origins = np.unique(samples.origins)
    with mock.patch("cbm.production.networks.spatial.MAX_POOLED_VALUES", 0):  # the edges of both layers
        batcher = model.batcher(train, model.windows(train, origins), origins)
    drawn = [samples.take(rows) for rows in np.random.default_rng(0).integers(len(samples), size=(steps, 32))]
    batches = [batcher(each.origins, each.wells, torch.device("cpu")) for each in drawn]
    mean, spread = model.statistics.means[0], model.statistics.spreads[0]
    targets = [torch.from_numpy((each.actual[:, 0] - mean) / spread) for each in drawn]
    network = PlainGcnBiGru(model.sizes.features, model.sizes.node, model.hidden)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.001)
    started = time.process_time()
    for batch, target in zip(batches, targets, strict=True):
        optimizer.zero_grad()
        nn.functional.mse_loss(network(batch), target).backward()
        optimizer.step()
    return 1000 * (time.process_time() - started) / steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    overrides = Arguments.parse(["trainer=paper", "trainer.device=cpu", *arguments.overrides]).overrides
    config = compose("train", overrides)
    field, model, split = (build(config[group]) for group in ("dataset", "model", "split"))
    task = replace(build(config["task"]), horizon=1, backtest=Backtesting(origins=2))
    schedule, partition = task._divide(field, model, split)
    train, validation = schedule.training(partition)
    ours, plain = [], []
    for _ in range(arguments.repeats):
        ours.append(our_milliseconds(model, train, validation, arguments.steps))
        plain.append(plain_milliseconds(model, train, arguments.steps))
    for name, times in ("cbm", ours), ("plain loop", plain):
        print(f"{name:<11}{median(times):.2f} ms a step ({min(times):.2f} to {max(times):.2f})")
    print(f"cbm is {median(plain) / median(ours):.2f} times as fast")


if __name__ == "__main__":
    main()
