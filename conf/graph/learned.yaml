# Directed edges, from the wells whose past changes foretold a well's own in the training records (docs/controls.md).
_target_: cbm.production.inputs.learned_graph.LearnedGraph
k: 5  # the most wells that one reads
longest_lag: {day: 60, month: 6}
span: {day: 1461, month: 240}  # the last training steps that are searched
false_edges: 0.05  # the chance that a well which no other leads gets an edge all the same
least_share: 0.25  # an edge needs this share of the evidence for the well's best one
nearest: 8  # a well that training did not see is joined to this many on the map
