import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from cbm.tables import Column, read_table, write_csv

WELL = [Column("well", "text")]


def test_formulas_stay_text_and_read_back(tmp_path):
    names = ["=1+1", "@x", "-A1", "+cmd", "'=2", "-5", "沁-1", "007", "NA", "<b>x</b>", 'a,"b"']
    write_csv(pd.DataFrame({"well": names, "=gas": -1.5, "time": pd.Timestamp("2021-03-05")}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfwell,'=gas,time\n'=1+1,-1.5,2021-03-05\n")
    plain = pd.read_csv(tmp_path / "a.csv", keep_default_na=False)
    assert list(plain["well"]) == [f"'{name}" for name in names[:5]] + names[5:]
    assert list(read_table(tmp_path / "a.csv", WELL).frame["well"]) == names
    assert [file.name for file in tmp_path.iterdir()] == ["a.csv"]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1e12), min_size=1, max_size=20))
def test_numbers_read_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    write_csv(pd.DataFrame({"well": "A", "value": values}), path)
    assert list(read_table(path, WELL).frame["value"]) == values


def test_the_file_is_what_pandas_would_write(tmp_path, monkeypatch):
    monkeypatch.setattr("cbm.tables.writing._ROWS_AT_ONCE", 2)
    frame = pd.DataFrame(
        {
            "a, b": ['say "no"', None, "two\nlines"],
            "time": pd.to_datetime(["2020-01-01", None, "2020-01-02"]),
            "whole": [1.0, -0.0, np.nan],
            "single": np.float32([0.1, np.inf, 1234.5678]),
            "count": pd.array([1, None, -3], "Int64"),
            "flag": [True, False, True],
            "mixed": [1, 1.0, True],
        }
    )
    for table in (frame, frame[["whole"]], frame[:0]):
        write_csv(table, tmp_path / "a.csv")
        assert (tmp_path / "a.csv").read_bytes() == table.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
