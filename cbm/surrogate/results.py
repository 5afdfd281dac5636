"""What the surrogate task gives."""

from dataclasses import dataclass

import pandas as pd

from cbm.task import Result, Scores, table


@dataclass(kw_only=True)
class CaseScores(Scores):
    rows: pd.DataFrame = table("predictions.csv")
    by_case: pd.DataFrame = table("by_case.csv")
    pressures: pd.DataFrame = table("pressures.csv")
    parts: pd.DataFrame | None = table("parts.csv", default=None)


@dataclass(kw_only=True)
class WhatIfs(Result):
    rows: pd.DataFrame = table("predictions.csv")
    ranking: pd.DataFrame = table("ranking.csv")
    pressures: pd.DataFrame
