# Your own field: CSV, TSV, Excel or Parquet. docs/files.md lists the headers, units and rules.
_target_: cbm.production.reading.read_field
production: ???  # a file, an archive, or a folder of them
wells: null  # coordinates, zone and geology
name: null  # null: the file's name

# The rest settles what the files leave unclear.
columns:  # the header of each column
  well: null  # or several, as Lease+Number
  time: null  # or rows, where each row is the next step
  gas: null
  water: null
  bhp: null
  casing_pressure: null
  uptime: null
  x: null
  y: null
  longitude: null
  latitude: null
  depth: null
  zone: null
  thickness: null
  gas_content: null
  reservoir_pressure: null
  first_production: null
  completion_date: null
units:  # such as Mcf (a volume a step), Mcf/d, 1e4m3, bbl, psig, h or ft
  gas: null
  water: null
  bhp: null
  casing_pressure: null
  uptime: null
  x: null
  y: null
  depth: null
  thickness: null
  gas_content: null
  reservoir_pressure: null
basis:  # what the numbers are: volume, calendar_day_rate, producing_day_rate or cumulative
  gas: null
  water: null
sheet: null  # the one sheet of a workbook to read
well_names: null  # with no well column, what names the wells: headers, sheets or files
only: null  # HEADER:VALUE, to read only the rows that have this value
repeats: null  # several rows for a well and step: sum, last or mean
exclude: null  # wells to leave out, as [A-1,A-2]
as_recorded: false  # true: no quality rule applies, and totals and injectors stay
encoding: null  # such as gbk or cp1251
date_order: null  # dmy, mdy or ymd
decimal: null  # point or comma
step: null  # day, month, quarter or year
clock: null  # what day or month numbers count: calendar (shared by all wells) or age (each well's own)
run_units: null  # predict and eval put a saved run's units here. A header that states another is then refused
