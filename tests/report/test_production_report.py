import base64
import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from cbm.learning.splits import WellSplit
from cbm.report.html import write_report
from cbm.report.numbers import number
from cbm.report.sections import sections_of
from cbm.report.style import styled
from cbm.task import Result
from tests.fields import make_field
from tests.production.outlook.fitting import predict, renamed, train

NAMES = [
    "</script><script>document.title='run'</script>",
    "<b>x</b>",
    "=1+1",
    "$\\x$",
    "白杨河-1",
    "007",
    "{{7*7}}",
    "a  b",
]
MCF = 28.3168466


@pytest.fixture(scope="module")
def field():
    field = renamed(make_field(), NAMES)
    values, wells = field.values.copy(), field.wells.copy()
    values[-15:, 1, 0] /= 3
    values[:, 2] = np.nan
    values[:, 3] = 0
    values[:-3, 4] = np.nan
    wells.iloc[5, :2], wells.iloc[6, :2] = np.nan, wells.iloc[7, :2]
    return replace(field, values=values, wells=wells)


@pytest.fixture(scope="module")
def trained(field):
    return train(field, horizon=10, units="field")


@pytest.fixture(scope="module")
def page(field, trained, tmp_path_factory):
    result, folder = predict(field, trained[1], "field", horizon=100), tmp_path_factory.mktemp("report")
    result.verdict = f"{trained[0].verdict}\n{result.verdict}"
    write_report("<i>field</i>", result, folder, simulated=True)
    return folder / "report.html"


def sections(result):
    with styled():
        return sections_of(result)


def unpack(line):
    codes = np.frombuffer(base64.b64decode(line["data"]), "<u2")
    return np.where(codes == 65535, np.nan, (codes * line["scale"]) ** 2)


def test_a_forecasts_page_leads_with_the_runs_verdict_and_needs_no_network(page, trained):
    text = page.read_text("utf-8")
    verdict = html.unescape(re.search('class="verdict"><p>(.*?)<', text)[1])
    assert verdict.startswith(trained[0].verdict) and f"held {trained[0].metrics['coverage']:.0%}" in verdict
    assert re.findall("<h2>(.*?)</h2>", text)[:4] == ["Field totals", "Map", "Watch list", "Wells"]
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', text))
    assert "<b>" not in text and "<i>" not in text and text.count("</script>") == 2
    assert "simulated data" in text and "m³" not in text


def test_the_page_holds_each_wells_rates_in_its_units(page, field):
    wells = json.loads(re.search('id="series">(.*?)</script>', page.read_text("utf-8"))[1])["wells"]
    assert [well["name"] for well in wells] == field.names
    gas = wells[0]["panels"][0]
    np.testing.assert_allclose(unpack(gas["measured"]) * MCF, field.channel("gas")[:, 0], rtol=1e-3)
    model, curve = (unpack(each["forecast"]) for each in gas["forecasts"])
    assert (len(model), len(curve)) == (10, 91) and curve[0] == pytest.approx(model[-1], rel=1e-3)


def test_a_backtest_has_its_figures(field, trained, tmp_path):
    names = field.names
    further = {
        "edges": pd.DataFrame({"source": names[:2], "target": names[1:3], "weight": 0.5}),
        "gates": pd.DataFrame({"well": names, "age_days": 200, "temporal": 0.6, "spatial": 0.4}),
        "losses": pd.DataFrame({"fit": "net", "epoch": [1, 2], "train_loss": [2, 1], "val_loss": [3, 2]}),
    }
    result = replace(trained[0], **further)
    found = sections(result)
    write_report("run", result, tmp_path, simulated=False)
    figures = "field_totals map error_by_lead predicted_against_measured test_wells coverage loss gates"
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == set(figures.split())
    assert "m³" not in (tmp_path / "report.html").read_text("utf-8")
    drawn = next(section for section in found if section.title == "Accuracy").figures["error_by_lead"]
    scores = result.files["by_lead.csv"]
    np.testing.assert_allclose(drawn.axes[0].lines[1].get_ydata() * MCF, scores.mae[scores.target == "gas"], rtol=1e-5)


@pytest.mark.parametrize("kind", ["one monthly well", "own clocks, one lead"])
def test_other_kinds_of_field(kind):
    if kind == "one monthly well":
        field, options = make_field(wells=1, steps=80, step="month"), {"horizon": 6}
    else:
        field, options = make_field(wells=5), {"horizon": 1, "split": WellSplit()}
        values = field.values[..., :1].copy()
        values[200:, 1] = np.nan
        field = replace(field, values=values, channels=("gas",), times=pd.RangeIndex(260), calendar=False)
    result, fitted = train(field, **options)
    for each in (result, predict(field, fitted)):
        found = {section.title: section for section in sections(each)}
        assert [well["name"] for well in found["Wells"].series["wells"]] == field.names
        assert ("Map" in found) == (len(field.names) > 1)


def test_a_page_without_wells_has_no_script(tmp_path):
    table = pd.DataFrame({"case": ["<b>x</b>"], "mae": [1234.56]})
    write_report("run", Result(notes=["a & b"], summary=table), tmp_path, simulated=False)
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in text and "&lt;b&gt;x" in text and "1,235" in text and "a &amp; b" in text


def test_numbers():
    values = (1234567.8, 12.3456, 0.5, 0.00123, 0.0, np.nan, "007")
    assert [number(value) for value in values] == ["1,234,568", "12.35", "0.500", "0.001230", "0", "–", "007"]


# Goes through every well by the picker, as a reader would, and leaves what it saw in the page.
_TOUR = """<script>
const seen = [...picker.options].map((option, i) => {
  picker.selectedIndex = i;
  picker.dispatchEvent(new Event("change"));
  const chart = document.querySelector("svg");
  chart.dispatchEvent(new PointerEvent("pointermove", { clientX: 5000 }));
  return [option.textContent, chart.querySelectorAll(".forecast").length, /NaN|Infinity/.test(chart.outerHTML),
          chart.querySelector(".readout").textContent];
});
[...document.querySelectorAll(".wells")].at(-1).rows[1].querySelector("button").click();
document.body.dataset.seen = encodeURIComponent(JSON.stringify([seen, picker.selectedIndex, document.title]));
</script>"""


def test_the_page_works_in_chromium(page, field, trained, tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    toured = tmp_path / "report.html"
    toured.write_text(page.read_text("utf-8").replace("</body>", f"{_TOUR}</body>"), "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --enable-logging=stderr --window-size=1366,768 --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", toured.as_uri()]
    browser = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert ":CONSOLE" not in browser.stderr
    seen, picked, title = json.loads(unquote(html.unescape(re.search('data-seen="(.*?)"', browser.stdout)[1])))
    names, forecasts, broken, readouts = zip(*seen, strict=True)
    assert list(names) == field.names and all(forecasts) and not any(broken)
    assert (picked, title) == (1, "<i>field</i>")
    table = predict(field, trained[1], "field", horizon=100).files["forecast.csv"]
    last = table.iloc[99]
    assert readouts[0].startswith(f"{last.time:%Y-%m-%d} · forecast {last.forecast:.3g} ")
