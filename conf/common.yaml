# Keys that every command has.
seed: 0
output_dir: null  # null: a new folder under outputs/
trust: null  # a package, or a list of them, whose classes a saved run may build besides cbm's
share_data: false  # true: a tracking server also gets the records, the backtest's rows and the report
