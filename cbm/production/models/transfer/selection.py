"""Choosing the inputs that go with gas (section 3.3 of the transfer paper)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

CLUSTER_AT = 0.68
MODERATE_VIF, SEVERE_VIF = 5, 10
# The paper states no limits. These give its choices from its Table 3.
STRONG_PEARSON, STRONG_GREY = 0.5, 0.8
RESOLUTION = 0.5  # rho of the grey relational coefficient
EXACT = 1e-9  # a share of variance left unexplained that is only rounding


@dataclass(frozen=True)
class Selection:
    features: list[str]
    tables: dict[str, pd.DataFrame]


def select(wells: list[pd.DataFrame]) -> Selection:
    """From each well's steps by `gas` and the candidates. Only variation within a well counts."""
    scores = pd.concat([standardised(well) for well in wells], ignore_index=True)
    candidates = list(scores.columns.drop("gas"))
    varying = [name for name in candidates if scores[name].any()]
    correlations = _correlations(scores)
    among = correlations.loc[varying, varying]
    changes = _correlations(pd.concat([standardised(well.diff()) for well in wells]))
    relevance = pd.DataFrame(
        {
            "grey_degree": _mean_grey_degree(wells, varying),
            "pearson": correlations.gas[varying],
            "pearson_of_changes": changes.gas[varying],
            "cluster": connected_components(among.abs().to_numpy() >= CLUSTER_AT)[1] + 1,
        },
        index=pd.Index(varying, name="feature", dtype=str),
    )
    relevance.insert(2, "nonlinearity", relevance.grey_degree - relevance.pearson.abs())
    decisions = dict.fromkeys(candidates, "constant") | _decide(relevance, among)
    inflation = vif(among)
    levels = pd.cut(inflation, [0, MODERATE_VIF, SEVERE_VIF, np.inf], labels=["none", "moderate", "severe"])
    pairs = [(a, b, among.loc[a, b]) for a, b in combinations(varying, 2) if abs(among.loc[a, b]) >= CLUSTER_AT]
    tables = {
        "vif.csv": pd.DataFrame({"feature": varying, "vif": inflation, "collinearity": levels.astype(str)}),
        "correlated_pairs.csv": pd.DataFrame(pairs, columns=["feature", "other", "pearson"]),
        "relevance.csv": relevance.reindex(candidates).assign(decision=pd.Series(decisions, dtype=str)).reset_index(),
        "correlations.csv": among.rename_axis("").reset_index(),
    }
    tables["vif.csv"] = tables["vif.csv"].sort_values("vif", ascending=False, ignore_index=True)
    return Selection([name for name, decision in decisions.items() if decision == "kept"], tables)


def vif(correlations: pd.DataFrame) -> pd.Series:
    """1 / (1 - R²) of each feature regressed on the others: infinite for one that they give exactly."""
    matrix, factors = correlations.to_numpy(), []
    for i in range(len(matrix)):
        rest = np.arange(len(matrix)) != i
        weights = np.linalg.lstsq(matrix[np.ix_(rest, rest)], matrix[rest, i], rcond=EXACT)[0]
        left = 1 - matrix[rest, i] @ weights
        factors.append(1 / left if left > EXACT else np.inf)
    return pd.Series(factors, correlations.index, float)


def grey_degree(reference: pd.Series, features: pd.DataFrame) -> pd.Series:
    """Deng's grey relational degree of each feature, on series scaled from 0 to 1. A constant one has none."""
    scaled = (features - features.min()) / (features.max() - features.min())
    gaps = scaled.sub((reference - reference.min()) / (reference.max() - reference.min()), axis=0).abs()
    least, slack = gaps.min().min(), RESOLUTION * gaps.max().max() + EXACT
    return ((least + slack) / (gaps + slack)).mean()


def standardised(well: pd.DataFrame) -> pd.DataFrame:
    """Zero where a value is missing, or a column does not vary."""
    spread = well.std(ddof=0)
    return ((well - well.mean()) / spread.where(spread > 1e-6 * well.abs().max())).fillna(0)


def _correlations(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.corr().fillna(0)


def _mean_grey_degree(wells: list[pd.DataFrame], names: list[str]) -> pd.Series:
    return pd.DataFrame([grey_degree(well.gas, well[names]) for well in wells], columns=names, dtype=float).mean()


def _decide(relevance: pd.DataFrame, correlations: pd.DataFrame) -> dict[str, str]:
    """Of each cluster the feature that follows gas best, if it is related to gas and adds to those already kept."""
    decisions: dict[str, str] = {}
    leaders: dict[int, str] = {}
    kept: list[str] = []
    for name in relevance.pearson.abs().round(9).sort_values(ascending=False, kind="stable").index:
        row = relevance.loc[name]
        if (leader := leaders.setdefault(row.cluster, name)) != name:
            decisions[name] = f"in the cluster of {leader}"
        elif not (abs(row.pearson) >= STRONG_PEARSON or row.grey_degree >= STRONG_GREY):
            decisions[name] = "weakly related to gas"
        elif vif(correlations.loc[[*kept, name], [*kept, name]]).max() > SEVERE_VIF:
            decisions[name] = "collinear with those kept"
        else:
            decisions[name] = "kept"
            kept.append(name)
    return decisions
