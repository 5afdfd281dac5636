# @package _global_
# What cbm predict forecasts from a production run (docs/forecasts.md). units=field gives Mcf, bbl and psi.
horizon: null  # days or months, as the data are; null: the trained horizon, past which the life model takes over
until: null  # in place of horizon, the last time to forecast: 2031-06-30, 2031-06, 2031, or a day or month number
plan: null  # a table of well, time, bhp and shut_in (docs/decisions.md)
new_wells: null  # a table of wells to be drilled: well, start, and any columns of the wells table
edits: null  # your own changes, a row a well; or an earlier prediction's folder, to carry its edits on (docs/monthly.md)
against: null  # an earlier prediction's folder, to compare with the records since. It also gives the three keys above and the two below, unless you do; none drops one
abandonment: null  # the gas rate at which every forecast ends, in m³/d (Mcf/d with units=field); null: no limit
drainage_area: null  # of one well, for gas in place, in hectares (acres with units=field); null: from the well spacing
history: auto  # whether a file of only the latest records is joined to the run's own: auto, field (all the run's wells), wells (only the file's) or none

request:
  horizon: ${horizon}
  until: ${until}
  plan: ${plan}
  new_wells: ${new_wells}
  edits: ${edits}
  against: ${against}
  abandonment: ${abandonment}
  drainage_area: ${drainage_area}
  history: ${history}
