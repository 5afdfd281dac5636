"""The sections that say why each well got its number: the methods side by side, and the pipeline's steps."""

import pandas as pd

from cbm.production.outputs.methods import DISAGREE, to_review
from cbm.production.outputs.results import Outlook
from cbm.report.page import Section
from cbm.report.production import tables
from cbm.report.production.view import View

METHODS, STEPS = "Methods by well", "Steps by well"


def sections(view: View[Outlook]) -> list[Section]:
    result, unit = view.result, view.unit("gas")
    methods = _side_by_side(result)
    alone = f"Each method's P50 is the remaining gas in {unit} if it forecast alone, with no plan or edit."
    steps = f"What each step of the forecast added to a well's mean gas in {result.brief.period}, in {unit}."
    found = [
        _review(result, methods, alone),
        Section(METHODS, f"{alone} Weights come from hindcasts of this field.", methods.reset_index(), minor=True),
        Section(STEPS, steps, _steps(result.explanation), minor=True),
    ]
    for name, table in result.method_details.items():
        if name != "analogues":
            found.append(Section(f"The fit of {_words(name)}", table=tables.headed(table), minor=True))
    return found


def _review(result: Outlook, methods: pd.DataFrame, alone: str) -> Section:
    differ = f"the long-term methods' reserves differ by a factor of over {DISAGREE:g}"
    if not (wells := to_review(result.methods)):
        return Section("Wells to review", f"There is no well for which {differ}.")
    text = f"For these wells {differ}. The most gas at stake comes first. {alone}"
    return Section("Wells to review", text, methods.loc[wells].reset_index())


def _side_by_side(result: Outlook) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    for name, rows in result.methods.set_index("well").groupby("method", sort=False):
        columns |= {f"{_words(name)} P50": rows.remaining_p50, f"{_words(name)} weight": rows.weight.round(2)}
    if (analogues := result.method_details.get("analogues")) is not None:
        labels = analogues.analogue + " at " + analogues.age_months.astype(str) + " months"
        columns["closest analogues"] = labels.groupby(analogues.well).agg(", ".join)
    return pd.DataFrame(columns).rename_axis("well")


def _steps(explanation: pd.DataFrame) -> pd.DataFrame:
    changes = explanation.pivot_table("change", "well", "step", aggfunc="sum", sort=False)
    return changes.assign(total=changes.sum(axis=1)).rename_axis(columns=None).reset_index()


def _words(name: object) -> str:
    return str(name).replace("_", " ")
