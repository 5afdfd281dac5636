import numpy as np
import pandas as pd
import pytest

from cbm.production.checking import check
from cbm.production.data.field import Field
from cbm.production.reading import field_from_frame, read_field
from cbm.tables import write_csv


@pytest.mark.parametrize("wells_end", ["together", "apart"])
@pytest.mark.parametrize(
    ("times", "step", "calendar"),
    [
        (pd.date_range("2021-01-30", periods=8), "day", True),
        (pd.date_range("2021-01-01", periods=8, freq="MS"), "month", True),
        *((pd.RangeIndex(1, 9), step, calendar) for step in ("day", "month") for calendar in (True, False)),
    ],
)
def test_what_check_writes_reads_back_as_the_same_field(tmp_path, times, step, calendar, wells_end):
    names = pd.Index(["007", "<b>x</b>", "=1+1", "NA", "沁-1"], name="well")
    values = np.random.default_rng(0).uniform(0.01, [5000, 9, 50, 1, 7], (8, 5, 5)).astype(np.float32)
    values[3, 0], values[2, 2, 0], values[:, 1] = np.nan, 0, np.nan
    if wells_end == "apart":
        values[5:, 3] = np.nan
    columns = {"x": np.arange(5) * 300.1, "y": 1 / 3, "zone": ["=a", "b", None, "NA", "b"], "dip": [1, 2, np.nan, 4, 5]}
    field = Field(
        values, ("gas", "water", "bhp", "uptime", "stroke"), times, pd.DataFrame(columns, names), step, calendar
    )
    for name, table in check(field).tables.items():
        write_csv(table, tmp_path / name)
    again = read_field(tmp_path / "production.csv", tmp_path / "wells.csv")
    assert again.digest() == field.digest()
    assert list(again.times) == list(times)
    assert field_from_frame(field.to_frame(), field).digest() == field.select(names.drop("<b>x</b>")).digest()


def test_a_simulated_folder_says_so(tmp_path):
    (tmp_path / "production.csv").write_text("well,time,gas\nA,1,1\n")
    (tmp_path / "wells.csv").write_text("well,depth\nA,800\n")
    assert not read_field(tmp_path).simulated
    (tmp_path / "SIMULATED.txt").touch()
    assert read_field(tmp_path / "production.csv").simulated
    assert "(simulated)" in check(read_field(tmp_path)).verdict
    assert read_field(tmp_path).wells["depth"]["A"] == 800


def test_gaps_shut_ins_and_what_is_switched_off(read):
    result = check(read("well,day,gas\nA,1,0\nA,2,6\nA,4,0\nA,5,2\nB,3,0\nC,3,\n"))
    by_well = result.tables["by_well.csv"].set_index("well")
    assert by_well.loc["A"].to_list() == [1, 5, 4, 1, 1, 1, 2, 6]
    assert by_well.loc["C"].isna().sum() == 4
    assert result.verdict == "p: 3 wells, 5 days from day 1 to day 5."
    for words in ("No water", "No bottomhole", "No coordinates", "No geology", "always zero: B", "No gas record: C"):
        assert any(words in note for note in result.notes)


def test_field_units_show_the_rates_as_the_file_has_them(read):
    summary = check(read("well,day,gas (Mcf/d),bhp (psi)\nA,1,5,100\nA,2,6,110\nA,3,7,120\n"), "field").summary
    assert list(summary.unit) == ["Mcf/d", "psi"] and list(summary["median"]) == pytest.approx([6, 110])
