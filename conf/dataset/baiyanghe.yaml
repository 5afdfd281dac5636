# A simulated field of 105 wells and ten years, after the Baiyanghe block of the GCN-BiGRU paper (docs/simulator.md).
_target_: cbm.production.reading.baiyanghe.read_baiyanghe
