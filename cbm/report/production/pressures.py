"""The report of `cbm optimize` on pressures."""

from cbm.production.outputs.advice.pressures import PressureAdvice
from cbm.report.page import Section


def sections(advice: PressureAdvice) -> list[Section]:
    return [Section("Plan", table=advice.plan)]
