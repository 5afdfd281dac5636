"""How a run of `model=lstm_transfer` chose its features and its sources."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from cbm.production.models.transfer.selection import CLUSTER_AT, SEVERE_VIF
from cbm.report.page import Section
from cbm.report.style import ALERT, BASELINE, panels

SHOWN_SOURCES = 3
TEXTS = {
    "targets.csv": ("Targets", "Each well's own network. One that has not converged ran out of epochs."),
    "source_ranking.csv": (
        "Sources",
        f"The {SHOWN_SOURCES} wells nearest to each target by MMD², which is zero, give or take noise, for like "
        "windows. source_ranking.csv has all the candidates.",
    ),
    "vif.csv": ("Variance inflation", f"Past {SEVERE_VIF}, the other features all but give this one."),
    "correlated_pairs.csv": ("Correlated features", f"Pairs that correlate by {CLUSTER_AT} or more, either way."),
    "relevance.csv": (
        "Features against gas",
        "Two trends correlate whatever their cause: the correlation of the changes is the harder test. "
        "model.channels, where given, overrules the decision.",
    ),
}


def sections(tables: dict[str, pd.DataFrame]) -> list[Section]:
    """None for a run of another model."""
    found = {name: Section(*text, tables[name]) for name, text in TEXTS.items() if name in tables}
    if "source_ranking.csv" in found:
        found["source_ranking.csv"].table = tables["source_ranking.csv"].query(f"rank <= {SHOWN_SOURCES}")
    if len(tables.get("correlations.csv", ())) > 1:
        found["relevance.csv"].figures = {"feature_clusters": clusters(tables["correlations.csv"])}
    return list(found.values())


def clusters(correlations: pd.DataFrame) -> Figure:
    """The paper's figure 3: features that join left of the line are one cluster."""
    apart = squareform(np.clip(1 - correlations.iloc[:, 1:].abs().to_numpy(), 0, 1), checks=False)
    figure, axis = panels(width=7, height=1.2 + 0.3 * len(correlations))
    hierarchy.dendrogram(
        hierarchy.linkage(apart, "single"),
        labels=list(correlations.columns[1:]),
        orientation="right",
        color_threshold=1 - CLUSTER_AT,
        above_threshold_color=BASELINE,
        leaf_font_size=9,
        ax=axis,
    )
    axis.axvline(1 - CLUSTER_AT, color=ALERT, linestyle="--", linewidth=1)
    axis.set(xlabel=f"1 − |correlation|; the line is at a correlation of {CLUSTER_AT}", xlim=(-0.01, 1))
    axis.grid(axis="y", visible=False)
    return figure
