"""Transfer learning from old wells to young ones: the parts of `model=lstm_transfer`, and its split."""
