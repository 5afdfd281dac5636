"""A production table, and its wells table, as a Field."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from cbm.errors import UserError
from cbm.production.data.field import Field
from cbm.production.reading import headers, names, steps
from cbm.production.reading.assembling import assemble, own_attributes
from cbm.production.reading.headers import API, ATTRIBUTES, CHANNELS, CODES, FLUIDS, OPENING, STARTS, TIME, WELL
from cbm.production.reading.producers import keep_producers
from cbm.production.reading.reshaping import reshape
from cbm.production.reading.rows import to_long
from cbm.production.reading.settings import ReadingSettings
from cbm.production.reading.wells import attributes_from, final_attributes, listed_wells, non_producers, start_dates
from cbm.production.reading.wording import read_header
from cbm.tables import Column, Table, find_unit, read_table
from cbm.tables.columns import stated_unit
from cbm.tables.reading import given, read_parts
from cbm.words import some

SIMULATED_MARK = "SIMULATED.txt"
_OWN = (headers.STEP, headers.CLOCK, headers.AS_RECORDED, headers.REPORTED, headers.UNRECORDED, headers.SUMMARY)
_RECORDS = (*CHANNELS, headers.CUMULATIVE, *_OWN, *ATTRIBUTES, *STARTS)
_ATTRIBUTES = [column.name for column in (*ATTRIBUTES, *STARTS)]


def read_field(
    production: str | Path | pd.DataFrame,
    wells: str | Path | pd.DataFrame | None = None,
    columns: Mapping[str, str | int | None] | None = None,
    units: Mapping[str, str | None] | None = None,
    encoding: str | int | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    step: Literal["day", "month", "quarter", "year"] | None = None,
    clock: Literal["calendar", "age"] | None = None,
    name: str | int | None = None,
    sheet: str | int | None = None,
    basis: Mapping[str, Literal["volume", "calendar_day_rate", "producing_day_rate", "cumulative"] | None]
    | None = None,
    well_names: Literal["headers", "sheets", "files"] | None = None,
    only: str | None = None,
    repeats: Literal["sum", "last", "mean"] | None = None,
    as_recorded: bool = False,
    exclude: Sequence[str] | str | None = None,
    run_units: Mapping[str, str | None] | None = None,
) -> Field:
    """Read production records and, if given, a table of their wells.

    Args:
        production: A file, an archive, a folder or a frame.
        wells: The same, for the wells' coordinates, geology and dates.

    The other arguments settle what the tables leave unclear. They are the keys of conf/dataset/table.yaml, which
    describes each one.

    Returns:
        The file's values, less only the physically impossible. `Field.notes` says what was assumed.
    """
    production, wells = _locate(production, wells)
    remembered = {name: unit for name, unit in given(run_units).items() if name not in given(units)}
    units = remembered | given(units)
    settings = ReadingSettings(
        given(columns), _units(units), given(basis), well_names, only, repeats, as_recorded, step, clock
    )
    if unknown := sorted(set(settings.columns) - {column.name for column in (WELL, TIME, *_RECORDS)}):
        raise UserError(f"dataset.columns.{unknown[0]} names no known column. docs/data.md lists them.")
    options: dict[str, Any] = {"encoding": encoding and str(encoding), "date_order": date_order, "decimal": decimal}
    table = _records(production, settings, wells is not None, sheet=sheet, **options)
    settings = _with_own_columns(table, settings)
    listed = None if wells is None else _wells(wells, settings, options)
    for each in filter(None, (table, listed)):
        _refuse_other_units(each, remembered)
    if exclude is not None:
        table = _without(table, [exclude] if isinstance(exclude, str) else list(exclude))
    if not settings.as_recorded:
        table = keep_producers(table, non_producers(listed, own_attributes(table)) if listed else [])
    field = assemble(table, settings)

    attributes, notes, unrecorded = field.wells, list(field.notes), field.unrecorded
    if listed:
        stated = attributes_from(listed, field.wells)
        attributes = stated.join(attributes.drop(columns=stated.columns, errors="ignore"))
        notes += listed.notes
    if OPENING.name in attributes and unrecorded is None:  # a running total in the records says more
        unrecorded = (
            pd.DataFrame({"step": field.step_numbers[0], "gas": attributes[OPENING.name]}).dropna().reset_index()
        )
    files = [source for source in (production, wells) if isinstance(source, Path)]
    return replace(
        field,
        wells=final_attributes(attributes, notes),
        start_dates=start_dates(attributes, date_order, notes),
        unrecorded=unrecorded,
        name=str(name or _name(production)),
        simulated=any((file.parent / SIMULATED_MARK).is_file() for file in files),
        notes=tuple(notes),
    )


def field_from_frame(frame: pd.DataFrame, like: Field) -> Field:
    """Read `frame`, a table `well, time, gas, ...` in the product's units, with the step and wells of `like`."""
    settings = ReadingSettings(
        units={name: unit for name, unit in headers.CHANNEL_UNITS.items() if name in frame},
        basis=dict.fromkeys(headers.fluids_in(frame), "calendar_day_rate"),
        step=like.step,
        clock="calendar" if like.calendar else "age",
    )
    table = _records(frame, settings, has_wells=False, settings_group=None)
    if "well" not in table.sources:
        if len(like.names) > 1:
            raise table.request.missing_column(table.labels[0], table.headers, "well")
        table.frame["well"] = like.names[0]
    wells = table.frame["well"]
    if "well" in frame and frame["well"].dtype.kind in "iuf":  # well 007 arrived as 7
        table.frame["well"] = wells = wells.replace(names.match_names(wells.unique(), like.wells))
    times = table.frame["time"].to_numpy()
    if (times.dtype.kind == "M") != like.dated:
        raise UserError(f"The model was trained on times such as {like.label(0)}. Give the table the same kind.")
    found = steps.find_step(pd.factorize(wells)[0], times) if times.dtype.kind == "M" else None
    if found not in (None, like.step) and len(table.frame) > wells.nunique():
        raise UserError(f"The table has one row a {found}, but the model was trained on one a {like.step}. Give that.")
    settings = _with_own_columns(table, settings)
    field = assemble(table if settings.as_recorded else keep_producers(table, []), settings)
    attributes = like.wells.reindex(field.wells.index)
    attributes = attributes.fillna(
        final_attributes(field.wells, [])
    )  # new wells may bring their attributes in their rows
    return replace(field, wells=attributes, name=like.name, simulated=like.simulated)


def _without(table: Table, excluded: list[str]) -> Table:
    found = names.match_names(map(str, excluded), own_attributes(table))
    if unknown := [str(name) for name in excluded if str(name) not in found]:
        table.notes.append(f"dataset.exclude names wells that the table lacks: {some(unknown)}.")
    return table.keep(~table.frame["well"].isin(list(found.values())))


def _refuse_other_units(table: Table, remembered: Mapping[str, str]) -> None:
    """A run's unit may have corrected a wrong header, or the newer file's header may be right. Only the user knows."""
    for column in table.request.columns:
        if column.name in remembered and (source := table.sources.get(column.name)):
            stated = read_header(source.header).unit or find_unit(stated_unit(source.header, column) or "")
            unit = find_unit(remembered[column.name])
            if stated and unit and (stated.factor != unit.factor or stated.offset > unit.offset):
                raise UserError(
                    f"{table.labels[0]}: '{source.header}' is in {stated.name}, but the run was given {unit.name}. Say "
                    f"which is right: set dataset.units.{column.name}={stated.name} or {unit.name}."
                )


def _locate(production: Any, wells: Any) -> tuple[Path | pd.DataFrame, Path | pd.DataFrame | None]:
    if not isinstance(wells, pd.DataFrame | None):
        wells = Path(str(wells)).expanduser()
    if isinstance(production, pd.DataFrame):
        return production, wells
    path = Path(str(production)).expanduser()
    if not (path / "production.csv").is_file():
        return path, wells
    if wells is None and (path / "wells.csv").is_file():  # a folder that `cbm check` or `cbm simulate` wrote
        wells = path / "wells.csv"
    return path / "production.csv", wells


def _name(production: Path | pd.DataFrame) -> str:
    if isinstance(production, pd.DataFrame):
        return "field"
    path = production.resolve()
    return (path.parent.name if path.stem == "production" else path.stem) or "field"


def _units(units: Mapping[str, Any] | None) -> dict[str, str]:
    """The unit of one coordinate is the other's too."""
    stated = given(units)
    shared = stated.get("x") or stated.get("y")
    return {"x": shared, "y": shared} | stated if shared else stated


def _naming(chosen: str | None) -> tuple[Sequence[Column], dict[str, str]]:
    """Return the columns that name a well, and the user's headers for them. 'Lease+Number' is two."""
    if chosen is None:
        return (API, WELL), {}
    if "+" not in chosen:
        return (WELL,), {"well": chosen}
    joined = {f"well {number}": header.strip() for number, header in enumerate(chosen.split("+"))}
    return [Column(name, "text") for name in joined], joined


def _records(
    production: Path | pd.DataFrame,
    settings: ReadingSettings,
    has_wells: bool,
    settings_group: str | None = "dataset",
    **options: Any,
) -> Table:
    naming, chosen = _naming(settings.columns.get("well"))
    elsewhere = ["well", *(_ATTRIBUTES if has_wells else [])]
    chosen |= {name: header for name, header in settings.columns.items() if name not in elsewhere}
    time: tuple[Column, ...] = (TIME,)
    if chosen.get("time") == "rows":
        time = ()
        del chosen["time"]
    units = {name: unit for name, unit in settings.units.items() if name not in FLUIDS}
    wanted = (*naming, *time, *_RECORDS)
    parts = read_parts(
        production,
        wanted,
        headers=chosen,
        units=units,
        ignore=CODES,
        settings=settings_group,
        reshape=reshape,
        **options,
    )
    names.refuse_numbers(production, parts[0])
    folder = "" if isinstance(production, pd.DataFrame) else production.resolve().name
    return to_long(parts, settings, folder)


def _wells(wells: Path | pd.DataFrame, settings: ReadingSettings, options: dict[str, Any]) -> Table:
    """Read the wells table, which may name its wells under the production table's header or under a usual one."""
    chosen = {name: header for name, header in settings.columns.items() if name in _ATTRIBUTES}
    naming: Sequence[Column] = (API, WELL)
    if header := settings.columns.get("well"):
        parts = [Column(name, "text", (part,)) for name, part in _naming(header)[1].items() if name != "well"]
        naming = (*parts, replace(WELL, aliases=(header, "well", *WELL.aliases, *API.aliases)))
    wanted = (*naming, headers.LABEL, *ATTRIBUTES, *STARTS, OPENING)
    avoid = [headers.GAS_RECORDS]
    table = read_table(wells, wanted, headers=chosen, units=settings.units, ignore=CODES, avoid=avoid, **options)
    names.refuse_numbers(wells, table)
    return listed_wells(table)


def _with_own_columns(table: Table, settings: ReadingSettings) -> ReadingSettings:
    """Add the settings that `cbm check` writes as columns, where the user gave none."""

    def stated(column: Column) -> str | None:
        values = table.frame[column.name].dropna().unique() if column.name in table.frame else []
        return " and ".join(values[:2]) or None

    return replace(
        settings,
        step=settings.step or stated(headers.STEP),
        clock=settings.clock or stated(headers.CLOCK),
        as_recorded=settings.as_recorded or stated(headers.AS_RECORDED) == "yes",
    )
