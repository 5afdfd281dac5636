"""The final state of a one-layer `nn.GRU`, computed about twice as fast as torch does on a CPU.

torch's CPU GRU records a dozen small operations for each step and direction, and the bookkeeping costs more than the
arithmetic. Here both directions advance together in NumPy, and the gradient is written out. With x the input and h the
state, one step is, as in torch:

    r = sigmoid(W_r [h, x, 1])      z = sigmoid(W_z [h, x, 1])
    n = tanh(W_in [x, 1] + r * W_hn [h, 1])
    h' = n + z * (h - n)

Arrays have the batch as their last axis, so that each gate is one block of memory.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable


def final_state(gru: nn.GRU, sequence: Tensor) -> Tensor:
    """Return `gru(sequence)[1]`, [direction, batch, hidden], for a `sequence` of [batch, step, feature].

    The layer must have one level, biases and `batch_first=True`.
    """
    if not sequence.is_cpu:
        return gru(sequence)[1]
    return _Gru.apply(sequence, torch.is_grad_enabled(), *gru.parameters())


class _Gru(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, sequence: Tensor, keep_steps: bool, *parameters: Tensor) -> Tensor:
        gate_weights, new_weights = _packed([each.detach().numpy() for each in parameters])
        directions, hidden, _ = new_weights.shape
        batch, steps, _ = sequence.shape
        dtype = gate_weights.dtype

        # [step, direction, state + feature + 1, batch]: what each step reads. The last holds the final state.
        reads = np.empty((steps + 1, directions, gate_weights.shape[2], batch), dtype)
        inputs = sequence.detach().numpy().transpose(1, 2, 0)
        reads[:-1, 0, hidden:-1] = inputs
        reads[:-1, 1:, hidden:-1] = inputs[::-1, None]
        reads[:, :, -1] = 1
        reads[0, :, :hidden] = 0

        halved = gate_weights.copy()
        halved[:, : 2 * hidden] /= 2  # sigmoid(a) = (1 + tanh(a / 2)) / 2, and NumPy's tanh is fast
        kept = steps if keep_steps else 1
        gates = np.empty((kept, directions, 3 * hidden, batch), dtype)  # r, z and W_hn [h, 1]
        candidates = np.empty((kept, directions, hidden, batch), dtype)  # n
        for step in range(steps):
            gate, n = gates[step % kept], candidates[step % kept]
            first = 0 if step else hidden  # the state starts at zero
            np.matmul(halved[:, :, first:], reads[step, :, first:], out=gate)
            np.matmul(new_weights, reads[step, :, hidden:], out=n)
            both = gate[:, : 2 * hidden]
            np.tanh(both, out=both)
            both += 1
            both *= 0.5
            state = reads[step + 1, :, :hidden]
            n += np.multiply(gate[:, :hidden], gate[:, 2 * hidden :], out=state)
            np.tanh(n, out=n)
            np.subtract(reads[step, :, :hidden], n, out=state)
            state *= gate[:, hidden : 2 * hidden]
            state += n
        ctx.saved = gate_weights, new_weights, reads, gates, candidates
        return torch.from_numpy(reads[-1, :, :hidden].transpose(0, 2, 1).copy())

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, output_gradient: Tensor) -> tuple[Tensor | None, ...]:
        gate_weights, new_weights, reads, gates, candidates = ctx.saved
        steps, directions, hidden, batch = candidates.shape
        to_inputs = ctx.needs_input_grad[0]
        back = gate_weights[:, :, : -1 if to_inputs else hidden].transpose(0, 2, 1)
        d_gate_weights, d_new_weights = np.zeros_like(gate_weights), np.zeros_like(new_weights)
        d_inputs = np.empty((steps, directions, new_weights.shape[2] - 1, batch), reads.dtype)
        d_gate = np.empty_like(gates[0])
        d_r, d_z, d_hn = d_gate[:, :hidden], d_gate[:, hidden : 2 * hidden], d_gate[:, 2 * hidden :]
        d_state = output_gradient.numpy().transpose(0, 2, 1).copy()
        for step in reversed(range(steps)):
            gate, n, read = gates[step], candidates[step], reads[step].transpose(0, 2, 1)
            r, z, hn = gate[:, :hidden], gate[:, hidden : 2 * hidden], gate[:, 2 * hidden :]
            carried = d_state * z
            d_state -= carried  # now the gradient of n
            np.subtract(reads[step + 1, :, :hidden], n, out=d_z)  # z * (h - n)
            d_z *= d_state
            d_state *= 1 - n * n  # now that of the argument of tanh
            np.multiply(d_state, r, out=d_hn)
            np.subtract(1, r, out=d_r)
            d_r *= hn
            d_r *= d_hn
            first = 0 if step else hidden
            d_gate_weights[:, :, first:] += d_gate @ read[:, :, first:]
            d_new_weights += d_state @ read[:, :, hidden:]
            if step or to_inputs:
                d_read = back @ d_gate
                if to_inputs:
                    d_inputs[step] = d_read[:, hidden:] + new_weights[:, :, :-1].transpose(0, 2, 1) @ d_state
                d_state = carried
                d_state += d_read[:, :hidden]

        d_sequence = None
        if to_inputs:
            summed = d_inputs[:, 0] + d_inputs[::-1, 1:].sum(axis=1)
            d_sequence = torch.from_numpy(summed.transpose(2, 0, 1))
        return d_sequence, None, *map(torch.from_numpy, _unpacked(d_gate_weights, d_new_weights))


def _packed(parameters: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Arrange torch's four parameters of each direction as two matrices that include the biases.

    Returns:
        The weights of r, z and W_hn on [h, x, 1], as [direction, 3 * hidden, hidden + feature + 1], and W_in on
        [x, 1], as [direction, hidden, feature + 1].
    """
    features, hidden = parameters[0].shape[1], parameters[1].shape[1]
    directions, split = len(parameters) // 4, 2 * hidden
    gate_weights = np.zeros((directions, 3 * hidden, hidden + features + 1), parameters[0].dtype)
    new_weights = np.empty((directions, hidden, features + 1), parameters[0].dtype)
    for direction, (gate, new) in enumerate(zip(gate_weights, new_weights, strict=True)):
        input_weight, state_weight, input_bias, state_bias = parameters[4 * direction : 4 * direction + 4]
        gate[:, :hidden], gate[:split, hidden:-1], gate[:, -1] = state_weight, input_weight[:split], state_bias
        gate[:split, -1] += input_bias[:split]
        new[:, :-1], new[:, -1] = input_weight[split:], input_bias[split:]
    return gate_weights, new_weights


def _unpacked(d_gate_weights: np.ndarray, d_new_weights: np.ndarray) -> list[np.ndarray]:
    """Turn the gradients of the `_packed` matrices into those of torch's parameters."""
    hidden, gradients = d_new_weights.shape[1], []
    for gate, new in zip(d_gate_weights, d_new_weights, strict=True):
        of_inputs = np.concatenate([gate[: 2 * hidden, hidden:], new])
        gradients += [of_inputs[:, :-1], gate[:, :hidden], of_inputs[:, -1], gate[:, -1]]
    return [each.copy() for each in gradients]
