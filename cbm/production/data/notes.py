"""Notes for the user that list the wells to which they apply."""

import numpy as np
import pandas as pd

from cbm.words import some


def notes_naming(wells: pd.Index, conditions: dict[str, np.ndarray | pd.Series]) -> list[str]:
    """Write one note for each condition that applies to any well.

    Args:
        wells: The wells' names.
        conditions: For each note's text, a boolean mask over `wells`.

    Returns:
        Each text followed by the names of its wells, shortened if there are many.
    """
    return [f"{text}: {some(list(wells[mask]))}." for text, mask in conditions.items() if mask.any()]
