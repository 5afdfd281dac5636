"""Notes that name the wells of which they are true."""

import numpy as np
import pandas as pd

from cbm.words import some


def notes_naming(wells: pd.Index, said: dict[str, np.ndarray | pd.Series]) -> list[str]:
    """`said` gives each text with a mask over `wells`. One that holds for no well is left out."""
    return [f"{text}: {some(list(wells[mask]))}." for text, mask in said.items() if mask.any()]
