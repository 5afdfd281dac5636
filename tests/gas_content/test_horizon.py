from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from cbm.errors import UserError
from cbm.gas_content.seismic.horizon import read_picks
from cbm.gas_content.seismic.volumes import Volume

LINES = np.array([(inline, crossline) for inline in range(1, 5) for crossline in range(1, 7)])
PLACES = [500_000, 4_000_000] + 25.0 * LINES[:, ::-1]
VOLUME = Volume(Path("flat.sgy"), None, np.arange(0, 1300, 2.0), PLACES, LINES)
TIMES = 500.0 + np.arange(len(LINES))
PETREL = "# Petrel Points with attributes\n# Unit in X and Y direction: m\n# Unit in depth: ms\nVERSION 1\n"


@pytest.fixture
def read(tmp_path):
    def read(header, row, times=TIMES, **options):
        rows = [
            row.format(il=il, xl=xl, x=x, y=y, t=t) for (il, xl), (x, y), t in zip(LINES, PLACES, times, strict=True)
        ]
        (tmp_path / "top.txt").write_text(header + "\n".join(rows) + "\n")
        notes = []
        return read_picks(VOLUME, tmp_path / "top.txt", {"settings": "tables"} | options, notes), " ".join(notes)

    return read


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{x} {y} {t}"),
        ("", "{y},{x},{t}"),
        ("", "{il}\t{xl}\t{t}"),
        ("", "  {x:14.2f} {y:14.2f} {il:6} {xl:6} {t:9.3f}  "),
        ("", "Top_coal,{il},{xl},{x},{y},{t}"),
        ("", "INLINE :   {il} XLINE :   {xl}  {x} {y} {t}"),
        (PETREL + "BEGIN HEADER\nX\nY\nZ\nFLOAT,Amplitude\nSTRING,Name\nEND HEADER\n", '{x} {y} -{t} 700 "Top 3"'),
        ('# "Inline"\t"Crossline"\t"Z (ms)"\n# - - - - -\n', "{il}\t{xl}\t{t}"),
        ("# 1: X\n# 2: Y\n# 3: Z\n# 4: Dip\n# - - -\n", "{x}\t{y}\t{t}\t600"),
        ("# Field: 1 x\n# Field: 2 y\n# Field: 3 z ms\n# Field: 4 column\n# End:\n", "{x} {y} {t} {xl}"),
        ("# exported today\nX   Y   TWT\n", "{x}   {y}   {t}"),
        ("Top coal, 2021, picked 3 times\nx,y,time\n", "{x},{y},{t}"),
    ],
)
def test_exports_give_the_same_picks(read, header, row):
    assert read(header, row)[0] == approx(TIMES, abs=1e-3)


@pytest.mark.parametrize(
    ("header", "null"),
    [
        *(("x,y,time\n", null) for null in (-1, 0, 1, "", -100, -999.25, 999.25, -999.99, 999, -9999, 1e30)),
        *(("", null) for null in ("", -999.25, 1e30)),
    ],
)
def test_a_null_pick_is_no_pick_however_many_there_are(read, null, header):
    picked = np.arange(len(TIMES)) % 3 == 1
    picks, notes = read(header, "{x},{y},{t}", [t if kept else null for t, kept in zip(TIMES, picked, strict=True)])
    assert picks == approx(np.where(picked, TIMES, np.nan), abs=1e-3, nan_ok=True)
    assert "no pick in 16 rows" in notes


def test_a_usual_null_value_is_a_time_among_its_like(read):
    assert read("x,y,time\n", "{x},{y},{t}", TIMES + 490)[0] == approx(TIMES + 490, abs=1e-3)
    seconds = np.r_[-1, -TIMES[1:] / 1000]
    assert read("x,y,time (s)\n", "{x},{y},{t}", seconds)[0] == approx(np.r_[np.nan, TIMES[1:]], abs=1e-3, nan_ok=True)


@pytest.mark.parametrize(
    ("header", "row", "times", "message", "options"),
    [
        ("", "{x} {y} {t}", TIMES / 1000, "tables.units.time=s", {"units": {"time": "s"}}),
        ("", "{x} {y} {t} 600", TIMES, "tables.columns.x=1", {"headers": {"x": 1, "y": 2, "time": 3}}),
        ("", "{x} {y} {t} 600 700", TIMES, "tables.columns.x=1", {"headers": {"x": 1, "y": 2, "time": 3}}),
        ("# Z_units: meters\n", "{x} {y} {t}", TIMES, "are in meters", {"units": {"time": "ms"}}),
    ],
)
def test_what_is_unclear_is_refused_and_the_advice_settles_it(read, header, row, times, message, options):
    with pytest.raises(UserError, match=message):
        read(header, row, times)
    assert read(header, row, times, **options)[0] == approx(TIMES, abs=1e-3)


@pytest.mark.parametrize(
    ("row", "times", "message"),
    [
        ("{x},{y},{t}\n{x},{y},800", TIMES, "several horizons"),
        ("{x},{y},{t}", TIMES * np.resize([1, -1], len(TIMES)), "both positive and negative"),
        ("{x},{y},{t}", np.full(len(TIMES), -1), "no pick within"),
    ],
)
def test_picks_that_make_no_one_horizon_are_refused(read, row, times, message):
    with pytest.raises(UserError, match=message):
        read("x,y,time\n", row, times)
