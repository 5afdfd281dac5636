"""The paper's stack of LSTM layers. Tensors are [step, case, feature]."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class KerasStyleLstm(nn.Module):
    """One LSTM layer, initialised as in Keras, which the paper used."""

    def __init__(self, inputs: int, units: int, activation: str) -> None:
        super().__init__()
        self.lstm, self.activation = nn.LSTM(inputs, units), activation
        kernel, recurrent, bias, second_bias = self.lstm.parameters()
        nn.init.xavier_uniform_(kernel)
        nn.init.orthogonal_(recurrent)
        nn.init.zeros_(second_bias)
        nn.init.zeros_(bias)
        nn.init.ones_(bias[units : 2 * units])  # the forget gate

    @property
    def kernel(self) -> Tensor:
        return next(self.lstm.parameters())

    def forward(self, sequence: Tensor) -> Tensor:
        return self.lstm(sequence)[0] if self.activation == "tanh" else self.unrolled(sequence)

    def unrolled(self, sequence: Tensor) -> Tensor:
        """The same cell step by step, since torch's own has tanh alone."""
        kernel, recurrent, bias, second_bias = self.lstm.parameters()
        activate, feedback = getattr(torch, self.activation), recurrent.T
        hidden = cell = sequence.new_zeros(sequence.shape[1], self.lstm.hidden_size)
        outputs = []
        for driven in nn.functional.linear(sequence, kernel, bias + second_bias):
            admit, keep, candidate, show = torch.addmm(driven, hidden, feedback).chunk(4, dim=1)
            cell = torch.addcmul(keep.sigmoid() * cell, admit.sigmoid(), activate(candidate))
            hidden = show.sigmoid() * activate(cell)
            outputs.append(hidden)
        return torch.stack(outputs)


class StepNorm(nn.BatchNorm1d):
    """Once trained it uses fixed statistics, so no step sees a later one."""

    def forward(self, sequence: Tensor) -> Tensor:
        return super().forward(sequence.flatten(0, 1)).view_as(sequence)


class Stack(nn.Module):
    """From features to one number a step: [step, case]."""

    def __init__(
        self, inputs: int, units: Sequence[int], activation: str, slope: float, dropout: float, batch_norm: bool
    ) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for number, (before, width) in enumerate(zip([inputs, *units], units, strict=False)):
            if number:
                if batch_norm:
                    self.layers.append(StepNorm(before))
                self.layers.extend([nn.LeakyReLU(slope), nn.Dropout(dropout)])
            self.layers.append(KerasStyleLstm(before, width, activation))
        self.output = nn.Linear(units[-1], 1)

    def forward(self, features: Tensor) -> Tensor:
        return self.output(self.layers(features)).squeeze(-1)

    def penalty(self, l2: float, output_l2: float) -> Tensor:
        kernels = sum(layer.kernel.square().sum() for layer in self.layers if isinstance(layer, KerasStyleLstm))
        return l2 * kernels + output_l2 * self.output.weight.square().sum()
