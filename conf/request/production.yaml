# @package _global_
# What cbm predict forecasts from a production run (docs/forecasts.md). units=field gives Mcf, bbl and psi.
horizon: null  # days or months, as the data are; null: the trained horizon, past which the life model takes over
until: null  # in place of horizon, the last time to forecast: 2031-06-30, 2031-06, 2031, or a day or month number
plan: null  # a table of well, time, bhp and shut_in (docs/decisions.md)
new_wells: null  # a table of wells to be drilled: well, start, and any columns of the wells table (docs/drilling.md)
edits: null  # your own changes, a row a well; or an earlier prediction's folder, to carry its edits on (docs/monthly.md)
against: null  # an earlier prediction's folder, to compare with the records since. It also gives the three keys above and the three below, unless you do; none drops one
abandonment: null  # the gas rate at which every forecast ends, in m³/d (Mcf/d with units=field); null: no limit
drainage_area: null  # of one well, for gas in place, in hectares (acres with units=field); null: from the well spacing
economics:  # in one currency. With a gas price, each well ends at its economic limit and gets an NPV (docs/economics.md)
  gas_price: null  # per m³ (per Mcf with units=field)
  water_cost: null  # per m³ (per bbl with units=field); null: 0
  well_cost: null  # per well and month, while it makes gas or water; null: 0
  drilling_cost: null  # per new well, at its start; null: 0
  discount: null  # a year; null: 0.1, which is 10%
geology: null  # a map of x, y and gas content or thickness, such as seam_map.csv, for new wells that state none (docs/drilling.md)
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
  economics: ${economics}
  geology: ${geology}
  history: ${history}
