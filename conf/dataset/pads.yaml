# A simulated control, with no physics: one well of each pad shows every swing before the others (docs/controls.md).
_target_: cbm.production.data.pads.make_pads
pads: 8
pad_size: 5  # wells, the leader included
days: 1200
lag: 10  # days by which the leader is ahead; 0: no well leads
swing: 0.03  # spread of the daily shocks to the log rate that a pad shares
own_swing: 0.005  # the same, of a well's own shocks
memory: 100  # days in which a shock fades to 1/e
smoothing: 1  # days over which a pad's swings are averaged
noise: 0.01  # of the meter, as a share of the rate
gaps: 0.01  # share of the days with no record
outages: 0.0  # share of the days on which a well is down, each well by itself
layout: pads  # pads: 1 km apart, and 200 m across; scattered: the map says nothing of pads; unknown: no coordinates
seed: 0
