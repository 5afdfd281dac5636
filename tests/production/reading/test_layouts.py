"""The same field, as different people keep it."""

import numpy as np
import pandas as pd
import pytest

from cbm.errors import UserError
from cbm.production.reading import read_field

NAMES = ["007", "1_2", "NA", "沁-1"]
DATES = pd.date_range("2021-03-05", periods=12)
VALUES = np.random.default_rng(0).uniform([900, 1, 1, 0.1, 0.1], [3000, 9, 3, 1, 1], (12, 4, 5))
VALUES[:2, 1] = VALUES[9:, 2] = VALUES[4, 0, 1] = np.nan
CHANNELS = ("gas", "water", "bhp", "casing_pressure", "uptime")
CLEAN = pd.DataFrame(
    VALUES.reshape(-1, 5), pd.MultiIndex.from_product([DATES, NAMES], names=["date", "well"]), CHANNELS
).dropna(how="all")


def assert_clean(field, channels=5):
    assert (field.names, field.channels, list(field.times)) == (NAMES, CHANNELS[:channels], list(DATES))
    np.testing.assert_allclose(field.values, VALUES[..., :channels], rtol=1e-5)


@pytest.mark.parametrize(
    ("headers", "sizes"),
    [
        ("日期,井号,日产气量(m³),日产水量(m³),井底流压(MPa),套压/MPa,生产时间", [1, 1, 1, 1, 1 / 24]),
        ("日期,井号,日产气量（10⁴m³）,日产水量,井底流压,套压,生产时间(h)", [1e4, 1, 1, 1, 1 / 24]),
        (
            "DATE,WELL NAME,GAS_MCF,BWPD,FBHP [psi],Casing (psi),Uptime %",
            [28.31685, 0.1589873, 6.894757e-3, 6.894757e-3, 0.01],
        ),
        ("Prod Date,UWI,Gas (e3m3),Water (m3),BHP (kPa),Csg Pressure kPa,Hours On", [1e3, 1, 1e-3, 1e-3, 1 / 24]),
    ],
)
def test_national_reports(read, headers, sizes):
    assert_clean(read(headers + "\n" + (CLEAN / sizes).to_csv(header=False)))


def test_an_untidy_report(tmp_path):
    rows = pd.concat([CLEAN, CLEAN[:3]]).sample(frac=1, random_state=0)
    body = rows.to_csv(sep=";", decimal=",", header=False, na_rep="-", date_format="%d.%m.%Y")
    head = "沁水日报\n\nDate;Well;Gas;Water;BHP;Casing Pressure;Uptime\n;;m3/d;m3/d;MPa;MPa;-\n\n"
    path = tmp_path / "日报 (1) [新].csv"
    path.write_text(head + body + "合计;;99,5;9;;;\n", "utf-16")
    assert_clean(read_field(str(path)))


def test_parquet_with_an_index(tmp_path):
    CLEAN.to_parquet(tmp_path / "p.parquet")
    assert_clean(read_field(tmp_path / "p.parquet"))


def test_one_sheet_a_well_and_the_wells_in_the_same_workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as book:
        pd.DataFrame({"well": [7, "NA"], "depth": [800, 900]}).to_excel(book, sheet_name="wells", index=False)
        CLEAN.groupby("date").sum().to_excel(book, sheet_name="Total")
        for name in NAMES:
            CLEAN.xs(name, level="well").to_excel(book, sheet_name=name, startrow=2, startcol=1)
    field = read_field(tmp_path / "p.xlsx", tmp_path / "p.xlsx")
    assert_clean(field)
    assert field.wells["depth"].dropna().to_dict() == {"007": 800, "NA": 900}


def test_merged_date_cells(tmp_path):
    CLEAN.to_excel(tmp_path / "p.xlsx", merge_cells=True)
    assert_clean(read_field(tmp_path / "p.xlsx"))


def test_one_file_a_well_each_in_its_own_units(tmp_path):
    for name, (unit, size) in zip(NAMES, [("m3", 1), ("m3", 1), ("e3m3", 1e3), ("万方", 1e4)], strict=True):
        rows = CLEAN.xs(name, level="well")
        rows.assign(gas=rows["gas"] / size).rename(columns={"gas": f"gas ({unit})"}).to_csv(tmp_path / f"{name}.csv")
    (tmp_path / "readme.txt").write_text("One file a well.")
    assert_clean(read_field(tmp_path))


def test_one_column_a_well(read):
    wide = CLEAN["gas"].unstack()
    assert_clean(read(wide.assign(Total=wide.sum(axis=1)).to_csv(), units={"gas": "m3"}), 1)
    assert_clean(read((wide / 1e3).add_suffix(" (e3m3)").to_csv()), 1)
    assert_clean(read("Daily gas, 10⁴ m³\n" + (wide / 1e4).to_csv()), 1)
    assert_clean(read((wide / 1e3).to_csv(), units={"gas": "e3m3"}), 1)


@pytest.mark.parametrize(
    "text", ["well,day,water\nA,1,1", "day,water,x1\n1,1,1", "day,oil,choke\n1,1,1", "day,ch\n1,1"]
)
def test_other_columns_are_not_taken_for_gas(read, text):
    with pytest.raises(UserError, match=r"no gas column.*dataset\.columns\.gas"):
        read(text)


def test_chosen_headers(read):
    field = read(
        "Bore,When,Sales (Mcf)\nA,1,10\n",
        "Bore,E\nA,5\n",
        columns={"well": "Bore", "time": "When", "gas": "Sales", "x": "E"},
    )
    assert field.values.item() == pytest.approx(283.16847)
    assert field.wells["x"]["A"] == 5
