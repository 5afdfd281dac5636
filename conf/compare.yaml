# cbm ablate sweep=...: compare the members of a finished sweep.
sweep: ???  # in place of an experiment: the output_dir of a finished `cbm train -m`, or its parent's MLflow id; or a list of them
output_dir: null
share_data: false
