"""The paper's stack of LSTM layers. Tensors are [step, case, feature]."""

from collections.abc import Sequence
from typing import Any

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
        return _Recurrence.apply(nn.functional.linear(sequence, kernel, bias + second_bias), recurrent, self.activation)


class _Recurrence(torch.autograd.Function):
    """An LSTM's loop over the steps, with backpropagation through time written out.

    Autograd would record ten operations a step, and form the gradient of the recurrent weights at each of them.
    """

    @staticmethod
    def forward(ctx: Any, driven: Tensor, recurrent: Tensor, activation: str) -> Tensor:
        """From the inputs' share of the gates, [step, case, 4 x unit], to the hidden states, [step, case, unit]."""
        activate, feedback, gates = getattr(torch, activation), recurrent.T, driven.clone()
        hidden = cell = torch.zeros_like(gates[0, :, : len(feedback)])
        hiddens, cells = [hidden], [cell]
        for step, admit, keep, candidate, show in zip(gates, *gates.chunk(4, dim=2), strict=True):
            step.addmm_(hidden, feedback)
            cell = (keep.sigmoid() * cell).addcmul_(admit.sigmoid(), activate(candidate))
            hidden = show.sigmoid().mul_(activate(cell))
            hiddens.append(hidden)
            cells.append(cell)
        states = torch.stack(hiddens)
        ctx.save_for_backward(gates, recurrent, states, torch.stack(cells))
        ctx.activation = activation
        return states[1:].clone()

    @staticmethod
    def backward(ctx: Any, output_gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        gates, recurrent, states, cells = ctx.saved_tensors
        activate = getattr(torch, ctx.activation)

        def slope(activated: Tensor) -> Tensor:
            return activated.sign() if ctx.activation == "relu" else 1 - activated.square()

        admit, keep, _, show = gates.sigmoid().chunk(4, dim=2)
        candidate, shown = activate(gates.chunk(4, dim=2)[2]), activate(cells[1:])
        # The derivatives of the cell by the first three gates, and of the hidden state by the fourth.
        by_gate = [candidate * admit * (1 - admit), cells[:-1] * keep * (1 - keep), admit * slope(candidate)]
        gradients = torch.stack([*by_gate, shown * show * (1 - show)], dim=2)  # [step, case, gate, unit]
        flat = gradients.flatten(2)
        steps = zip(
            output_gradients, show * slope(shown), keep, gradients[:, :, :3], gradients[:, :, 3], flat, strict=True
        )
        later, cell_gradient = torch.zeros_like(flat[0]), torch.zeros_like(cells[0])
        for output_gradient, hidden_by_cell, kept, cell_gates, show_gate, all_gates in reversed(list(steps)):
            hidden_gradient = torch.addmm(output_gradient, later, recurrent)
            cell_gradient.addcmul_(hidden_gradient, hidden_by_cell)
            cell_gates.mul_(cell_gradient[:, None])
            show_gate.mul_(hidden_gradient)
            cell_gradient.mul_(kept)
            later = all_gates
        return flat, flat.flatten(0, 1).T @ states[:-1].flatten(0, 1), None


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
