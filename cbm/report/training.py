"""The loss curves of any task's fits."""

import math

import pandas as pd
from matplotlib.ticker import MaxNLocator

from cbm.report.page import Section
from cbm.report.style import BASELINE, MODEL, WIDTH, legend, panels

MOST_FITS, COLUMNS = 12, 4


def section(epochs: pd.DataFrame) -> Section:
    fits = list(epochs.groupby("fit", sort=False))[:MOST_FITS]
    rows = math.ceil(len(fits) / COLUMNS)
    figure, axes = panels(rows, min(len(fits), COLUMNS), WIDTH, 0.5 + 2.3 * rows, squeeze=False)
    for axis, (name, fit) in zip(axes.flat, fits, strict=False):
        marker = "." if len(fit) <= 24 else ""
        axis.plot(fit.epoch, fit.train_loss, color=BASELINE, marker=marker, label="training")
        axis.plot(fit.epoch, fit.val_loss, color=MODEL, marker=marker, label="validation")
        losses = fit[["train_loss", "val_loss"]].stack()
        spans_decades = 0 < 10 * losses.min() < losses.max()
        axis.set(title=name, xlabel="epoch", ylabel="loss", yscale="log" if spans_decades else "linear")
        axis.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for axis in axes.flat[len(fits) :]:
        axis.set_visible(False)
    legend(figure, axes[0, 0])
    text = "Losses are in each fit's own scale. It keeps the weights with the lowest validation loss."
    return Section("Training", text, figures={"loss": figure})
