"""Recurrent networks on each well's own history."""

from dataclasses import dataclass
from typing import Literal

from torch import nn

from cbm.production.networks.forecaster import NetworkForecaster
from cbm.production.networks.parts import Sizes, Temporal

CELLS: dict[str, type[nn.RNNBase]] = {"gru": nn.GRU, "lstm": nn.LSTM, "rnn": nn.RNN}


@dataclass
class RecurrentForecaster(NetworkForecaster):
    """A GRU, LSTM or plain RNN (`cell`) that runs over the window in one direction or in both."""

    cell: Literal["gru", "lstm", "rnn"] = "gru"
    bidirectional: bool = True

    def body(self, sizes: Sizes) -> nn.Module:
        return Temporal(CELLS[self.cell], sizes, self.hidden, self.bidirectional)
