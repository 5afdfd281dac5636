"""`WholeGraphForecaster`, which trains any module that follows PyTorch Geometric's convention on the whole graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cbm.errors import UserError
from cbm.learning.user_code import call, instance_of
from cbm.production.data.field import Field
from cbm.production.inputs.neighbourhoods import adjacency_among
from cbm.production.inputs.samples import ForecastSamples
from cbm.production.inputs.windows import Windows
from cbm.production.networks.forecaster import Batcher, Draws
from cbm.production.networks.parts import Batch, Network, Sizes, Snapshots
from cbm.production.networks.spatial import GraphForecaster
from cbm.production.networks.stgcn import Stgcn


class WholeGraphBody(nn.Module):
    """Runs a user's module on a batch's snapshots, and returns its output at each sample's well, [batch, output]."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, batch: Batch) -> Tensor:
        return torch.cat([self.by_node(each) for each in batch.snapshots])[batch.own]

    def by_node(self, snapshots: Snapshots) -> Tensor:
        """Return the module's output with a row for each origin and node, [batch * node, output]."""
        output = call("model.module", self.module, *snapshots)
        origins, _, nodes, _ = snapshots.x.shape
        shape = tuple(output.shape) if isinstance(output, Tensor) else ()
        if shape[:2] == (origins, nodes) and len(shape) <= 3:
            return output.reshape(origins * nodes, -1)
        if len(shape) == 4 and (shape[0], shape[2]) == (origins, nodes):
            return output.transpose(1, 2).reshape(origins * nodes, -1)
        raise UserError(
            f"{type(self.module).__name__} was given x of {list(snapshots.x.shape)}, which is [batch, time, node, "
            f"feature], and returned {list(shape) or type(output).__name__}. "
            "It must return one tensor: [batch, node, output] or [batch, time, node, output]."
        )


@dataclass
class WholeGraphForecaster(GraphForecaster):
    """`model=pyg`: a module with `forward(x, edge_index, edge_weight)`. docs/training.md has the contract."""

    module: Callable = Stgcn
    """The class of the module, with any arguments of its own."""

    deferred = ("module",)

    def body(self, sizes: Sizes) -> WholeGraphBody:
        offered: dict[str, Any] = {"in_channels": sizes.node, "window": sizes.steps, "horizon": self.horizon}
        offered |= {"hidden_channels": self.hidden, "out_channels": self.hidden}
        module = instance_of("model.module", self.module, **offered)
        if not isinstance(module, nn.Module):
            raise UserError("model.module must name a subclass of torch.nn.Module.")
        return WholeGraphBody(module)

    def input_sizes(self, batch: Batch) -> Sizes:
        return Sizes(self.length, features=0, context=0, node=batch.snapshots[0].x.shape[-1])

    def new_network(self) -> Network:
        """Run the module once on a small ring of wells, to find the size of its output and of any lazy layers."""
        body = self.body(self.sizes)
        nodes = torch.arange(self.sizes.steps + 2)  # so that a module that returns time in place of nodes is noticed
        edges = torch.stack([nodes, nodes.roll(1)])
        edges = torch.cat([edges, edges.flip(0)], dim=1)
        x = torch.zeros(2, self.sizes.steps, len(nodes), self.sizes.node)
        with torch.no_grad():
            outputs = body.eval().by_node(Snapshots(x, edges, torch.ones(edges.shape[1]))).shape[1]
        return Network(body, self.new_head(outputs))

    def draws(self, samples: ForecastSamples, weights: np.ndarray) -> Draws:
        """Draw origins. The module computes every well of an origin, so all of those are trained on together."""
        by_origin = np.split(np.arange(len(samples)), np.flatnonzero(np.diff(samples.origins)) + 1)

        def rows_of(drawn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            rows = np.concatenate([by_origin[each] for each in drawn])
            return rows, np.full(len(rows), len(by_origin) / (len(drawn) * len(samples)))

        return Draws(len(by_origin), None, rows_of)

    def batcher(self, field: Field, windows: Windows, steps: np.ndarray) -> Batcher:
        """Return a function that builds batches of whole graphs. See `NetworkForecaster.batcher`."""
        attributes, offset = self.scaled_attributes(field), len(field) - len(windows.series)
        starts = np.sort(field.start)

        @cache
        def graph_of(count: int) -> tuple[np.ndarray, Tensor, Tensor]:
            """The positions of the `count` oldest wells, and the edges among them."""
            online = np.sort(np.argsort(field.start, kind="stable")[:count])
            edges = adjacency_among(self.graph, field, online)
            edge_index = np.stack([online.searchsorted(edges.col), online.searchsorted(edges.row)])
            return online, torch.from_numpy(edge_index).long(), torch.from_numpy(edges.data).float()

        def features(origins: np.ndarray, online: np.ndarray) -> Tensor:
            """[origin, time, node, feature]: the window's features, then the context and attributes at every step."""
            at, wells = origins.repeat(len(online)), np.tile(online, len(origins))
            sequence = windows.sequence(at, wells)
            static = np.hstack([windows.context(at, wells), attributes[wells]])[:, None]
            x = np.concatenate([sequence, static.repeat(sequence.shape[1], axis=1)], axis=-1, dtype=np.float32)
            return torch.from_numpy(x).unflatten(0, (len(origins), -1)).transpose(1, 2).contiguous()

        def batch(origins: np.ndarray, wells: np.ndarray, device: torch.device) -> Batch:
            # Origins with the same wells on line share one graph, and so one call of the module.
            counts = starts.searchsorted(origins + offset, side="right")
            snapshots, own, first = [], np.empty(len(wells), int), 0
            for count in np.unique(counts):
                online, *edges = graph_of(count)
                rows = counts == count
                distinct, places = np.unique(origins[rows], return_inverse=True)
                own[rows] = first + places * count + online.searchsorted(wells[rows])
                first += len(distinct) * count
                snapshots.append(Snapshots(*(each.to(device) for each in (features(distinct, online), *edges))))
            empty = torch.zeros((0, 0))
            return Batch(empty, empty, empty, own=torch.from_numpy(own).to(device), snapshots=tuple(snapshots))

        return batch
