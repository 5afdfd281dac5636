# Any scikit-learn regressor, on the inputs of model=xgboost, standardised. One copy is fitted for each target.
_target_: cbm.production.models.scikit.Sklearn
estimator:  # its arguments go beside it, as in model.estimator.alpha=3
  _target_: sklearn.linear_model.Ridge
imputer: ${impute}
recipe: ${recipe}
seed: ${seed}  # draws the rows, and is every random_state that you leave unset
rows: 10000  # (origin, well, lead) rows drawn for training; few enough for a kernel method
channels: null  # null: gas, water, bhp, casing_pressure and uptime, where the field has them
attributes: []  # numeric columns of the wells table to read too
