"""Feature selection: which inputs to use besides gas (section 3.3 of the transfer-learning paper)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

CLUSTER_AT = 0.68
"""Two features whose correlation is at least this large, in either direction, are in the same cluster."""
MODERATE_VIF, SEVERE_VIF = 5, 10
# The paper gives no thresholds. These reproduce its selection from its Table 3.
STRONG_PEARSON, STRONG_GREY = 0.5, 0.8
RESOLUTION = 0.5
"""The distinguishing coefficient (rho) of grey relational analysis."""
TOLERANCE = 1e-9
"""An unexplained fraction of variance below this is only rounding error."""


@dataclass(frozen=True)
class Selection:
    """The selected features, not including gas, and the tables that explain the choice, by file name."""

    features: list[str]
    tables: dict[str, pd.DataFrame]


def select(wells: list[pd.DataFrame]) -> Selection:
    """Select the features that are related to gas and are not collinear. Only variation within a well counts.

    Args:
        wells: A table for each well, with a row for each step and columns for `gas` and the candidate features.
    """
    scores = pd.concat([standardised(well) for well in wells], ignore_index=True)
    candidates = list(scores.columns.drop("gas"))
    varying = [name for name in candidates if scores[name].any()]
    correlations = _correlations(scores)
    between_features = correlations.loc[varying, varying]
    changes = _correlations(pd.concat([standardised(well.diff()) for well in wells]))
    relevance = pd.DataFrame(
        {
            "grey_degree": _mean_grey_degree(wells, varying),
            "pearson": correlations.gas[varying],
            "pearson_of_changes": changes.gas[varying],
            "cluster": connected_components(between_features.abs().to_numpy() >= CLUSTER_AT)[1] + 1,
        },
        index=pd.Index(varying, name="feature", dtype=str),
    )
    relevance.insert(2, "nonlinearity", relevance.grey_degree - relevance.pearson.abs())
    decisions = dict.fromkeys(candidates, "constant") | _decide(relevance, between_features)
    inflation = vif(between_features)
    levels = pd.cut(inflation, [0, MODERATE_VIF, SEVERE_VIF, np.inf], labels=["none", "moderate", "severe"])
    pairs = [
        (first, second, between_features.loc[first, second])
        for first, second in combinations(varying, 2)
        if abs(between_features.loc[first, second]) >= CLUSTER_AT
    ]
    tables = {
        "vif.csv": pd.DataFrame({"feature": varying, "vif": inflation, "collinearity": levels.astype(str)}),
        "correlated_pairs.csv": pd.DataFrame(pairs, columns=["feature", "other", "pearson"]),
        "relevance.csv": relevance.reindex(candidates).assign(decision=pd.Series(decisions, dtype=str)).reset_index(),
        "correlations.csv": between_features.rename_axis("").reset_index(),
    }
    tables["vif.csv"] = tables["vif.csv"].sort_values("vif", ascending=False, ignore_index=True)
    return Selection([name for name, decision in decisions.items() if decision == "kept"], tables)


def vif(correlations: pd.DataFrame) -> pd.Series:
    """Return each feature's variance inflation factor, 1 / (1 - R²), from the features' correlation matrix.

    The factor is infinite for a feature that is an exact linear combination of the others.
    """
    matrix, factors = correlations.to_numpy(), []
    for i in range(len(matrix)):
        rest = np.arange(len(matrix)) != i
        weights = np.linalg.lstsq(matrix[np.ix_(rest, rest)], matrix[rest, i], rcond=TOLERANCE)[0]
        unexplained = 1 - matrix[rest, i] @ weights
        factors.append(1 / unexplained if unexplained > TOLERANCE else np.inf)
    return pd.Series(factors, correlations.index, float)


def grey_degree(reference: pd.Series, features: pd.DataFrame) -> pd.Series:
    """Return Deng's grey relational degree between `reference` and each column of `features`.

    All series are first scaled to the range 0 to 1. The degree of a constant feature is NaN.
    """
    scaled = (features - features.min()) / (features.max() - features.min())
    scaled_reference = (reference - reference.min()) / (reference.max() - reference.min())
    gaps = scaled.sub(scaled_reference, axis=0).abs()
    least = gaps.min().min()
    slack = RESOLUTION * gaps.max().max() + TOLERANCE
    return ((least + slack) / (gaps + slack)).mean()


def standardised(well: pd.DataFrame) -> pd.DataFrame:
    """Return the z-scores of each column of one well's table, with 0 for gaps and for constant columns."""
    spread = well.std(ddof=0)
    varies = spread > 1e-6 * well.abs().max()
    return ((well - well.mean()) / spread.where(varies)).fillna(0)


def _correlations(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.corr().fillna(0)


def _mean_grey_degree(wells: list[pd.DataFrame], names: list[str]) -> pd.Series:
    return pd.DataFrame([grey_degree(well.gas, well[names]) for well in wells], columns=names, dtype=float).mean()


def _decide(relevance: pd.DataFrame, correlations: pd.DataFrame) -> dict[str, str]:
    """Return "kept", or the reason for dropping, for each feature.

    From each cluster, the feature most correlated with gas is kept, unless it is only weakly related to gas or is
    collinear with those already kept.
    """
    decisions: dict[str, str] = {}
    best_of_cluster: dict[int, str] = {}
    kept: list[str] = []
    for name in relevance.pearson.abs().round(9).sort_values(ascending=False, kind="stable").index:
        row = relevance.loc[name]
        if (leader := best_of_cluster.setdefault(row.cluster, name)) != name:
            decisions[name] = f"in the cluster of {leader}"
        elif not (abs(row.pearson) >= STRONG_PEARSON or row.grey_degree >= STRONG_GREY):
            decisions[name] = "weakly related to gas"
        elif vif(correlations.loc[[*kept, name], [*kept, name]]).max() > SEVERE_VIF:
            decisions[name] = "collinear with those kept"
        else:
            decisions[name] = "kept"
            kept.append(name)
    return decisions
