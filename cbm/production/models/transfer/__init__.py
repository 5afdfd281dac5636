"""The parts of `model=lstm_transfer`, which transfers what it learns from old wells to young ones."""
