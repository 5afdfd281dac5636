"""CPU time of `cbm train` and `cbm predict horizon=365` on the default field, beside an earlier commit's.

    python scripts/benchmark_speed.py bca1488 [--repeats 3]

The two take turns, in this environment, so that both meet the same load. Each has a working folder of its own.
"""

import argparse
import compileall
import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from measuring import CBM, measured

CLONE = Path(__file__).resolve().parents[1]


def export(commit: str, folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=CLONE, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    compileall.compile_dir(folder / "cbm", quiet=1)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument("--repeats", type=int, default=3)
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        folders = {commit: export(commit, Path(scratch, commit)) for commit in (arguments.commit, "HEAD")}
        for repeat in range(arguments.repeats):
            run = f"outputs/run{repeat}"
            for verb, *settings in (["train", f"output_dir={run}"], ["predict", f"run={run}", "horizon=365"]):
                for commit, folder in folders.items():
                    os.environ["PYTHONPATH"] = str(folder)
                    rows.append({"command": verb, "commit": commit} | measured([*CBM, verb, *settings], folder))
    costs = pd.DataFrame(rows).groupby(["command", "commit"])[["CPU seconds", "peak MB"]]
    print(costs.agg(["median", "min", "max"]).round(1).to_string())


if __name__ == "__main__":
    main()
