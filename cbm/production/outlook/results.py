"""What `cbm predict` gives for a field."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cbm.production.field import Field
from cbm.production.outlook.workbook import write_workbook
from cbm.task import Result, table


@dataclass(kw_only=True)
class Outlook(Result):
    """Its tables are in `units`, and its field in m³."""

    rates: pd.DataFrame = table("forecast.csv")
    field_rates: pd.DataFrame = table("field_forecast.csv")
    monthly: pd.DataFrame = table("monthly.csv")
    field_monthly: pd.DataFrame = table("field_monthly.csv")
    reserves: pd.DataFrame = table("reserves.csv")
    watch_list: pd.DataFrame = table("watch_list.csv")
    months: pd.DataFrame
    """The field's volumes, a row a month."""
    field: Field
    targets: tuple[str, ...]
    units: str

    def write_more(self, folder: Path) -> None:
        said = [*self.verdict.splitlines(), "P90 is the low case and P10 the high one. Ranges do not add up."]
        sheets = {
            "Field by month": self.field_monthly,
            "Wells by month": self.monthly,
            "Reserves": self.reserves,
            "Watch list": self.watch_list,
            "Notes": pd.DataFrame({"note": [*said, *self.notes]}),
        }
        write_workbook(sheets, folder / "forecast.xlsx")
