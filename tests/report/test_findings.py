import numpy as np
import pytest

from cbm.report.html import write_report
from cbm.report.production import findings
from tests.production.fitting import field_of, predict, train


@pytest.mark.slow
def test_findings_have_a_section_only_where_there_are_any(tmp_path):
    steady = np.full(200, 1000.0)
    field = field_of({"<b>A": np.where(np.isin(np.arange(200), (50, 90)), 1e4, steady), "B": steady})
    scores, fitted = train(field, horizon=5)
    result = predict(field, fitted)
    for each in (scores, result):
        (row,) = findings.section(each).table.itertuples()
        assert (row.rule, row.records, row.wells, row.times) == ("spike", 2, "<b>A", "2021-02-20 to 2021-04-01")
    write_report("predict", result, tmp_path, False)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 'id="findings"' in page and "<b>A" not in page
    assert findings.section(predict(field.select(["B"]), fitted)) is None
