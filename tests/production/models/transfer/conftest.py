import pytest
import torch


@pytest.fixture
def first_steps(monkeypatch):
    """For each Adam or AdamW made, how far its first step moved each tensor at most. That is the tensor's rate."""
    moves = []

    def watched(step):
        def first(optimizer):
            if optimizer.state:
                return step(optimizer)
            tensors = [tensor for group in optimizer.param_groups for tensor in group["params"]]
            before = [tensor.detach().clone() for tensor in tensors]
            step(optimizer)
            moves.append(
                {new: float((new.detach() - old).abs().max()) for new, old in zip(tensors, before, strict=True)}
            )
            return None

        return first

    monkeypatch.setattr(torch.optim.Adam, "step", watched(torch.optim.Adam.step))
    return moves
