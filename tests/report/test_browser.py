"""Both pages in Chromium. The tests share them, so each first goes to the well that it needs."""

from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from cbm.report.numbers import number
from tests.report.pages import COMMENT, DRY, EDITED, FALLEN, MARKUP, MCF, NAMES, SCRIPT, UNMEASURED, UNPLACED, YOUNG

FORECASTS = ["daily forecast", "monthly forecast"]
BACKTESTS = ["daily backtest", "monthly backtest in a frame"]
PACKED = 3e-4  # half a step of the packing


def on(*pages):
    return pytest.mark.parametrize("report", pages, indirect=True)


def wait_for(page, well):
    page.wait_for_function("well => document.getElementById('name').textContent === well", arg=well, polling=20)


def visit(page, well, **more):
    """Returns once the chart is drawn, though only the view may have changed."""
    script = """address => new Promise(drawn => {
        if (location.hash === address) return drawn();
        document.getElementById("chart").once("plotly_react", () => drawn());
        location.hash = address;
    })"""
    page.evaluate(script, "#" + urlencode({"well": well} | more))


def lines(page, name, panel="y"):
    script = """([name, panel]) => document.getElementById("chart").data
        .filter(trace => trace.name === name && trace.yaxis === panel).map(({x, y}) => ({x, y}))[0]"""
    found = page.evaluate(script, [name, panel])
    return pd.Series(found["y"], found["x"], dtype=float)


def assert_shows(report, well):
    """The name, the address and the chart agree."""
    page, field = report.page, report.result.field
    wait_for(page, well)
    assert parse_qs(urlsplit(page.evaluate("location.href")).fragment)["well"] == [well]
    measured = field.channel("gas")[:, field.names.index(well)] / size_of(report)
    np.testing.assert_allclose(lines(page, "measured"), measured, rtol=PACKED)


def size_of(report):
    return MCF if report.result.units == "field" else 1


def column(page, section, position=0):
    return page.locator(f"#{section} tbody td:nth-child({position + 1})").all_text_contents()


@on(*BACKTESTS)
def test_a_backtest_opens_on_its_worst_wells(report):
    """It comes first, while the pages are as they opened."""
    worst = list(report.result.by_well.sort_values("mae", ascending=False).well[:5])
    assert column(report.page, "wells")[:5] == worst
    assert report.page.text_content("#name") == worst[0]
    assert worst[0] in report.page.text_content("header")


@on("daily backtest")
def test_links_and_back_keep_the_name_the_address_and_the_chart_together(report):
    page = report.page
    visit(page, "007")
    page.fill("#wells .listing input", "script")
    page.click("#wells tbody a")
    assert_shows(report, SCRIPT)
    page.fill("#wells .listing input", "")
    page.click("nav a:last-child")
    assert_shows(report, SCRIPT)
    page.go_back()
    assert_shows(report, "007")
    assert page.locator("b, i, u, img:not(figure img)").count() == 0
    assert "<i>field</i>" in page.title()


@on("monthly forecast")
def test_any_name_is_text(report):
    for well in (name for name in NAMES if not name.startswith("W")):
        visit(report.page, well)
        assert_shows(report, well)
        expect(report.page.locator("#map .annotation-text")).to_have_text(well)
    visit(report.page, "<b>absent")
    assert report.page.text_content("#trouble") == "This report has no well named “<b>absent”."


@on("monthly forecast")
def test_wells_with_little_to_show(report):
    for well, view in ((UNMEASURED, "life"), (DRY, "cumulative"), (YOUNG, "history"), (UNPLACED, "recent")):
        visit(report.page, well, view=view, log=1)
        assert report.page.text_content("#name") == well
        assert "NaN" not in report.page.inner_html("#well")
    expect(report.page.locator("#map .annotation-text")).to_have_count(0)


@on(*FORECASTS)
def test_a_forecasts_chart_has_the_tables_values(report):
    page, result = report.page, report.result
    visit(page, MARKUP)
    rates = result.rates[result.rates.well == MARKUP]
    for target, panel in (("gas", "y"), ("water", "y2")):
        rows, drawn = rates[rates.target == target], lines(page, "mean", panel)
        assert list(drawn.index) == list(rows.time.dt.strftime("%Y-%m-%d"))
        np.testing.assert_allclose(drawn, rows.forecast, rtol=PACKED)
        np.testing.assert_allclose(lines(page, "P90 to P10", panel), [*rows.p10, *rows.p90[::-1]], rtol=PACKED)
    pressures = pd.Series(result.field.channel("bhp")[:, NAMES.index(MARKUP)]).dropna()
    psi = 145.0377 if result.units == "field" else 1
    np.testing.assert_allclose(lines(page, "bottom-hole", "y3"), pressures * psi, rtol=PACKED)

    reserves = result.reserves.set_index("well").loc[MARKUP]
    assert number(float(reserves.eur)) in page.locator("#facts dd").all_text_contents()
    visit(page, MARKUP, view="cumulative", log=1)
    curve, cases = lines(page, "P50"), lines(page, "EUR: P90, P50, P10")
    assert page.evaluate("document.getElementById('chart').layout.yaxis.type") == "log"
    assert list(cases.index) == pytest.approx(list(reserves[["eur_p90", "eur_p50", "eur_p10"]]), rel=1e-5)
    if result.abandonment:
        assert curve.iloc[-1] == pytest.approx(result.abandonment / size_of(report), rel=0.005)
    for case in ("P90", "P50", "P10"):
        assert lines(page, case).index[-1] == pytest.approx(reserves[f"eur_{case.lower()}"], rel=0.002)

    field_gas = page.evaluate("document.querySelector('.chart').data.find(trace => trace.name === 'mean').y")
    np.testing.assert_allclose(field_gas, result.field_rates.query("target == 'gas'").forecast, rtol=1e-5)


@on(*BACKTESTS)
def test_a_backtests_chart_has_the_tables_values(report):
    report.page.fill("#find", "<b>x")
    report.page.press("#find", "Enter")
    wait_for(report.page, MARKUP)
    rows = report.result.rows.query("well == @MARKUP and target == 'gas'")
    last = rows[rows.origin == rows.origin.max()]
    drawn = lines(report.page, "P50")[list(last.time.dt.strftime("%Y-%m-%d"))]
    np.testing.assert_allclose(drawn * size_of(report), last.forecast, rtol=PACKED)


@on("monthly forecast")
def test_edits_and_variance(report):
    page, result = report.page, report.result
    visit(page, EDITED)
    np.testing.assert_allclose(lines(page, "unedited mean"), 2 * lines(page, "mean"), rtol=3 * PACKED)
    assert COMMENT in page.text_content("#remarks")
    assert column(page, "edits", 2) == [COMMENT]
    forecast, *causes, actual = page.evaluate("document.querySelector('#variance .chart').data[0].y")
    whole = result.variance.query("target == 'gas' and well.isna()").iloc[0]
    assert forecast + sum(causes) == pytest.approx(actual, rel=1e-4)
    assert actual / forecast == pytest.approx(whole.actual / whole.forecast, rel=1e-4)


@on("daily forecast")
def test_tables_sort_and_filter_and_the_map_follows(report):
    page, reserves = report.page, report.result.reserves.sort_values("eur", ascending=False, kind="stable")
    table = page.locator("#reserves-by-well")
    table.locator("th button").get_by_text("EUR", exact=True).click()
    assert column(page, "reserves-by-well") == list(reserves.well[:15])
    table.locator(".later").click()
    assert column(page, "reserves-by-well") == list(reserves.well[15:])

    page.dispatch_event("[aria-label='Zoom out of the map']", "click")
    zoomed = page.evaluate("document.getElementById('map').layout.xaxis.range")
    limit = round(reserves.eur.iloc[3:5].mean())
    table.locator("input").fill(f"eur > {limit:,}; flowing")
    kept = list(reserves.well[(reserves.eur > limit) & (reserves.status == "flowing")])
    assert column(page, "reserves-by-well") == kept
    coloured = page.evaluate("document.getElementById('map').data.find(trace => trace.name === 'wells').customdata")
    assert {NAMES[position] for position in coloured} == set(kept) - {UNPLACED}
    table.locator("input").fill("")
    still = page.evaluate("document.getElementById('map').layout.xaxis.range")
    assert np.ptp(still) == pytest.approx(np.ptp(zoomed), rel=0.1)  # the legend's height moves it a little


@on("daily forecast")
def test_a_click_on_the_map_chooses_a_well(report):
    page = report.page
    ring = page.locator("#map .scatterlayer .trace").last.locator(".point").first
    ring.hover(force=True)
    page.wait_for_selector("#map .hovertext")
    ring.click(force=True)
    assert_shows(report, FALLEN)
    assert page.locator("#watch-list [aria-current] a").text_content() == FALLEN
    assert "On the watch list" in page.text_content("#remarks")


@on("daily backtest")
def test_the_keyboard_alone(report):
    page = report.page
    page.focus("#find")
    page.keyboard.insert_text("007")
    page.keyboard.press("Enter")
    assert_shows(report, "007")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#name")).not_to_have_text("007")
    for key in ("Shift+Tab", "Space"):
        page.keyboard.press(key)
    assert_shows(report, "007")

    def days_in_view():
        first, last = page.evaluate("document.getElementById('chart').layout.xaxis.range")
        return pd.Timestamp(last) - pd.Timestamp(first)

    before = days_in_view()
    page.press("[aria-label='Zoom in on the chart']", "Enter")
    assert days_in_view() / before == pytest.approx(0.5, abs=0.01)


@on("daily forecast")
def test_a_phone_scrolls_only_down(report):
    page, wide = report.page, report.page.viewport_size
    visit(page, SCRIPT)
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("document.getElementById('chart').layout.width === 336")
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(wide)
    assert width == 360


@on("daily forecast")
def test_paper_has_every_row_and_column(report):
    page = report.page
    page.emulate_media(media="print")
    page.evaluate("document.body.style.width = '965px'; dispatchEvent(new Event('beforeprint'))")  # Letter, on its side
    cut = page.evaluate("""[...document.querySelectorAll(".listing")]
        .filter(listing => listing.querySelector("table").offsetWidth > listing.offsetWidth)
        .map(listing => listing.dataset.title)""")
    names, headings = column(page, "reserves-by-well"), page.locator("th:visible").all_text_contents()
    page.evaluate("document.body.style.width = ''; dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="null")
    assert not cut
    assert sorted(names) == NAMES
    assert {"check", "EUR P10", "nominal decline", "gas in place", "recovery"} <= set(headings)


@on(*FORECASTS)
def test_a_wells_methods_and_steps_stand_under_its_chart(report):
    visit(report.page, FALLEN)
    wait_for(report.page, FALLEN)
    labels, values = (report.page.locator(f"#reasons {tag}").all_text_contents() for tag in ("dt", "dd"))
    shown, methods = dict(zip(labels, values, strict=True)), report.result.methods.set_index(["well", "method"])
    assert shown["life P50"] == number(methods.remaining_p50[FALLEN, "life"])
    assert shown["total"] == number(report.result.totals.set_index("well").forecast[FALLEN].iloc[0])
