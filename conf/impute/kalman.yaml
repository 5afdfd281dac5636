# The transfer paper's cleaning: drop outliers, bridge gaps and run a Kalman filter, with no step reading a later one.
_target_: cbm.production.models.transfer.cleaning.KalmanCleaner
threshold: 3.0  # robust z-score past which a reading is an outlier
span: 15  # earlier steps that it is judged against
least_sigma: 0.02  # of the level, so that a meter that repeats itself does not make every change an outlier
