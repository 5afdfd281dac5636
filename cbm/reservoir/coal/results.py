"""What the simulation of a coal field gives."""

from dataclasses import dataclass

import pandas as pd

from cbm.task import Result, table


@dataclass(kw_only=True)
class SimulatedField(Result):
    production: pd.DataFrame = table("production.csv")
    wells: pd.DataFrame = table("wells.csv")
    truth: pd.DataFrame = table("truth.parquet")
    cells: pd.DataFrame = table("cells.parquet")
    faults: pd.DataFrame
