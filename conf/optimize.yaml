# cbm optimize: recommend decisions from a saved production run (docs/optimize.md). units=field gives Mcf, bbl and psi.
defaults:
  - eval
  - _self_

horizon: null  # the days or months, as the data are, over which the gain is counted; null: the trained horizon
until: null  # in place of horizon, the last time that counts: 2031-06-30, 2031-06, 2031, or a day or month number
water_limit: null  # the most water that the field may lift, as its mean a day over the horizon, in m³/d (bbl/d with units=field); null: no limit
least_bhp: null  # the lowest flowing pressure to advise, in MPa (psi with units=field), gauge or absolute as the records are; null: the lowest that each well has held for a month
drawdown_rate: null  # the fastest that a pressure may fall, in MPa a day (psi a day with units=field); null: at once
abandonment: null  # as for cbm predict
drainage_area: null  # as for cbm predict
economics:  # as for cbm predict. With economics.gas_price, the NPV is maximised in place of the gas
  gas_price: null
  water_cost: null
  well_cost: null
  drilling_cost: null
  discount: null
history: auto  # as for cbm predict

request:
  horizon: ${horizon}
  until: ${until}
  water_limit: ${water_limit}
  least_bhp: ${least_bhp}
  drawdown_rate: ${drawdown_rate}
  abandonment: ${abandonment}
  drainage_area: ${drainage_area}
  economics: ${economics}
  history: ${history}
