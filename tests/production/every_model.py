"""The options of `model` that forecast production."""

import re

from cbm.paths import CONF, options

OF_OTHER_TASKS = re.compile(r"cbm\.(gas_content|surrogate)|- (cgan|lstm_proxy)")  # by class, or by the file extended
MODELS = [name for name in options("model") if not OF_OTHER_TASKS.search((CONF / f"model/{name}.yaml").read_text())]
assert {"persistence", "gcn_bigru"} <= set(MODELS)  # pytest would skip an empty list of cases
