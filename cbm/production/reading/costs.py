"""The costs of single wells, as columns of the wells table or of a table of new wells."""

import re
import unicodedata
from functools import partial

from cbm.errors import UserError
from cbm.production.data.costs import WATER_COST_PER_M3
from cbm.tables import Column, Table, find_unit
from cbm.tables.numbers import CURRENCY

_HEADERS = {
    "water_cost": r"water ?(?:disposal |handling |treatment )?costs?|水处理(?:费|成本)",
    "well_cost": r"(?:monthly )?(?:well|operating|fixed) ?costs?|monthly costs?|操作成本",
    "drilling_cost": r"drill(?:ing)? ?costs?|钻井(?:费|成本)",
}
_PER = r"/|\b(?:per|a)\b"
_PERIODS = {"month": 1, "year": 12, "d": 12 / 365.25}  # in months, by the name of the unit
_EXAMPLES = {"water_cost": "$/m3", "well_cost": "$/month", "drilling_cost": "$"}


def _after_name(name: str, header: str) -> str | None:
    """Return what follows the name of a cost in `header`, or None if the header does not begin with that name."""
    words = unicodedata.normalize("NFKC", header).replace("_", " ")
    found = re.fullmatch(rf"(?is)(?:{_HEADERS[name]})(.*)", " ".join(words.split()))
    return found[1].strip(" ,") if found else None


def _rank(name: str, header: str) -> int | None:
    """A unit may follow the name. Any other word makes it another column, as in 'Well cost centre'."""
    rest = _after_name(name, header)
    return 0 if rest is not None and re.search(rf"(?i)^(?:k|mm?)?$|^[(\[]|{CURRENCY}|{_PER}", rest) else None


COLUMNS = tuple(Column(name, "money", recognise=partial(_rank, name)) for name in _HEADERS)


def convert_costs(table: Table) -> None:
    """Convert each cost whose header states a unit: water's to the m³, and a well's to the month."""
    for name in (name for name in _HEADERS if name in table.frame):
        source = table.sources[name]
        table.refuse(table.frame[name] < 0, f"'{source.header}' is negative. Write a cost as a positive number.")
        stated = (source.unit or _after_name(name, source.header) or "").strip("()[]")
        currency, *divisors = (part.strip() for part in re.split(f"(?i){_PER}", stated))
        divisors = [divisor for divisor in divisors if divisor.casefold() not in ("well", "井")]
        size = _size(name, divisors[0]) if len(divisors) == 1 else None
        if not re.fullmatch(f"(?:{CURRENCY})?", currency) or (divisors and not size):
            raise UserError(
                f"{table.labels[0]}: '{stated}' is not a known unit for '{source.header}'. Give whole amounts of "
                f"money, under a header such as '{name} ({_EXAMPLES[name]})'. If it is no such cost, rename it."
            )
        if size:
            table.frame[name] /= size
        if size and name == "water_cost":
            table.frame[WATER_COST_PER_M3] = table.frame.pop(name)
            table.sources[WATER_COST_PER_M3] = table.sources.pop(name)


def _size(name: str, divisor: str) -> float | None:
    """Return the m³ or the months that a cost is stated for, or None if `divisor` does not suit that cost."""
    if name == "water_cost" and (volume := find_unit(divisor, "volume")):
        return volume.factor
    if name == "well_cost" and (period := find_unit(divisor, "duration")):
        return _PERIODS.get(period.name)
    return None
