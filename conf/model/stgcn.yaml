# STGCN (Yu, Yin and Zhu, 2018): gated convolutions over time, around a convolution over the graph.
defaults:
  - pyg
  - _self_

module:
  channels: 16
  kernel: 3
