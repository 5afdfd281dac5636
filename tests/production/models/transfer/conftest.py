import pytest

from cbm.learning.loop import TrainingLoop


@pytest.fixture
def first_steps(monkeypatch):
    """For each fit, how far its first step moved each tensor at most. Under Adam that is the tensor's rate."""
    moves, step = [], TrainingLoop._step

    def watched(loop, loss, optimizer):
        before = {} if optimizer.state else {each: each.detach().clone() for each in loop.module.parameters()}
        value = step(loop, loss, optimizer)
        if before:
            moves.append({new: float((new.detach() - old).abs().max()) for new, old in before.items()})
        return value

    monkeypatch.setattr(TrainingLoop, "_step", watched)
    return moves
