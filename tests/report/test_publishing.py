import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cbm.report import experiments, latex
from cbm.report.fits import Fit
from cbm.report.page import Results, Section
from tests.fields import make_field

ODD = ["a_b & 50% #1 $x$ {", r"\input{absent} ^^5c ~", '[1] <b>|"', "* 沁水 Müller ± −1 m³ Σ", "(b", "one\n\ntwo"]


def test_users_text_is_escaped():
    assert latex.escape("a_b & 5% -1.5 \\x") == r"a\_b \& 5\% $-$1.5 \textbackslash{}x"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_compile_alone_and_inside_a_paper(tmp_path):
    table = pd.DataFrame({"arm": ODD[::-1], "mae − x_1": "1.0 ± 0.2"})
    sections = [Section(ODD[0], ODD[1], pd.DataFrame({"well": ODD * 12, "R²": -0.5}))]
    page = latex.results_page(Results(ODD[2], ODD[3], table, ODD, sections, [], True))
    (tmp_path / "results.tex").write_text(page, "utf-8")
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{results}\input{results}"
    (tmp_path / "paper.tex").write_text(paper + r"\typeout{the end}\end{document}")
    for name in ("results", "paper"):
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "-draftmode", name]
        assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    assert "the end" in (tmp_path / "paper.log").read_text("latin-1")


def test_the_heat_map_puts_each_arms_mean_in_its_cell():
    values = pd.DataFrame({"rate": ["0.1", "0.1", "0.02"], "batch": ["16", "8", "16"]}, list("abc"))
    errors = [("a", 1, 0), ("a", 3, 0), ("b", 5, 1), ("c", 7, 0)]
    fits = [
        Fit(arm, 0, {"val_mae": 1, "mae": mae, "rmse": 1, "out_of_budget": spent}, Path()) for arm, mae, spent in errors
    ]
    axis = experiments.heat_map(fits, values).axes[1]
    np.testing.assert_array_equal(axis.images[0].get_array().filled(0), [[0, 7], [5, 2]])
    assert [text.get_text() for text in axis.texts] == ["7.000", "5.000†", "2.000"]


def test_the_fields_summary_counts_the_days_of_each_month():
    field = make_field(3, 12, step="month", gaps=False)
    values = np.ones_like(field.values) * np.array([10, 30, 20], np.float32)[:, None]
    fits = [Fit("persistence", 0, {}, Path(), data=replace(field, values=values))]
    row = experiments.field_statistics(fits).table.set_index("quantity").loc["cumulative gas"]
    assert (row["least"], row["most"], row["mean"]) == (3660, 10980, 7320)
    assert experiments.typical_well(fits).axes[0].get_title().startswith("W03")
    assert sum(bar.get_height() for bar in experiments.peak_rates(fits).axes[0].patches) == 3
