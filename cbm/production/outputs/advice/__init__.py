"""The tables of `cbm optimize`: one file for each kind of decision."""

from cbm.production.data.field import Field
from cbm.production.fitted import Fitted
from cbm.production.outputs.advice.places import advise_places
from cbm.production.outputs.advice.pressures import advise_pressures
from cbm.production.outputs.advice.request import OptimizeRequest
from cbm.production.outputs.prediction import base_projection
from cbm.production.outputs.value import money_notes
from cbm.task import Result


def optimize(data: Field, fitted: Fitted, units: str, request: OptimizeRequest) -> Result:
    """Recommend the decisions that a request asks for.

    Args:
        data: The records, with their whole history.
        fitted: The run.
        units: "metric" or "field", of the tables and of the request's numbers.
        request: What to decide, and within which limits.
    """
    fitted, notes = fitted.narrowed_to(data)
    projection = base_projection(data, fitted, units, request.forecast)
    advise = advise_pressures if request.drill is None else advise_places
    advice = advise(projection, request, units)
    advice.notes += [*notes, *money_notes(projection), *fitted.remarks(data)]
    return advice
