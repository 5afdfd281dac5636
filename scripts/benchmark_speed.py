"""CPU time of each verb and task, from the command line and from Python, beside an earlier commit's.

    python scripts/benchmark_speed.py 5c1b82d [--repeats 3] [--groups field basin research gas_content surrogate]

The two take turns, in this environment, so that both meet the same load. Each has a working folder of its own.
`field` is the default field, and `basin` is one of benchmark_size.py with `--wells` wells. `research` is a sweep
and an experiment on `tdgcn`, whose files are downloaded unless `--tdgcn` gives their folder.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from benchmark_size import write_basin
from measuring import CBM, measured

CLONE = Path(__file__).resolve().parents[1]
BASIN = "dataset=table dataset.production=../production.csv dataset.wells=../wells.csv"
TDGCN = "dataset=tdgcn dataset.path={tdgcn}"
# Words of `cbm`, or else a program. {run} is the group's run folder, which is new in each repeat.
GROUPS = {
    "field": [
        "--help",
        "train --help",
        "check",
        "train output_dir={run}",
        "eval run={run}",
        "predict run={run}",
        "predict run={run} horizon=365",
        "import cbm; cbm.load('{run}').evaluate()",
        "import cbm; cbm.load('{run}').predict(horizon=365)",
        "simulate scenario=pilot",
    ],
    "basin": [
        f"check {BASIN}",
        "import cbm; cbm.read_field('../production.csv', '../wells.csv')",
        f"train {BASIN} output_dir={{run}}",
        "eval run={run}",
        "predict run={run} horizon=60",
    ],
    "research": [
        f"train -m {TDGCN} seed=0,1,2,3 trainer.learning_rate=0.001,0.003 output_dir={{run}}",
        f"ablate experiment=baselines {TDGCN} output_dir={{run}}-baselines",
    ],
    "gas_content": ["train task=gas_content output_dir={run}", "predict run={run}"],
    "surrogate": [
        "train task=surrogate output_dir={run}",
        "predict run={run} plan=../plan.csv",
        "tune search=hydrate_basic_gas trials=4",
    ],
}


def export(commit: str, folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=CLONE, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    compileall.compile_dir(folder / "cbm", quiet=1)
    return folder


def command_of(case: str) -> list[str]:
    return [sys.executable, "-c", case] if case.startswith("import ") else [*CBM, *case.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--wells", type=int, default=1000)
    parser.add_argument("--tdgcn", type=Path)
    arguments, rows = parser.parse_args(), []
    tdgcn = arguments.tdgcn.resolve() if arguments.tdgcn else "null"
    with tempfile.TemporaryDirectory() as scratch:
        folders = {commit: export(commit, Path(scratch, commit)) for commit in (arguments.commit, "HEAD")}
        write_basin("months", arguments.wells, Path(scratch))
        Path(scratch, "plan.csv").write_text("case,time,bhp\nsteady,0,8\nstepped,0,12\nstepped,10,6\n")
        cases = [(group, case) for group in arguments.groups for case in GROUPS[group]]
        for repeat in range(arguments.repeats):
            for group, case in cases:
                command = command_of(case.format(run=f"outputs/{group}{repeat}", tdgcn=tdgcn))
                name = f"{group}: {case.replace(BASIN, 'FILES').format(run='RUN', tdgcn='FOLDER')}"
                for commit, folder in folders.items():
                    os.environ["PYTHONPATH"] = str(folder)
                    rows.append({"command": name, "commit": commit} | measured(command, folder))
                    print(f"{name}, {commit}: {rows[-1]['CPU seconds']:.1f}", file=sys.stderr)
    medians = pd.DataFrame(rows).pivot_table(["CPU seconds", "peak MB"], "command", "commit", "median", sort=False)
    print(medians.round(1).to_string())


if __name__ == "__main__":
    main()
