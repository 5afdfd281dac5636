# The paper's graph with equation 13 as printed: distances between z-scored attributes are not rescaled, and sigma is 1.
defaults:
  - knn_geology
  - _self_

rescale: false
