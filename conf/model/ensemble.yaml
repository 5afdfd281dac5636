# Our most accurate forecaster: a blend, with weights by lead learned on validation data. Any model can be a member.
defaults:
  - gcn_bigru@members.gcn_bigru
  - bpnn@members.bpnn
  - xgboost@members.xgboost
  - persistence@members.persistence
  - _self_

_target_: cbm.production.models.ensemble.Ensemble
evenness: 0.05  # the price of uneven weights, as a share of the error: a member must be clearly better to lead
members:
  bpnn: {hidden: 128, window: 4, dropout: 0.3}
