"""CPU time and peak memory of `cbm predict` on the simulated survey, and on one with nine times the traces.

    python scripts/benchmark_map.py RUN

RUN is a run of `cbm train task=gas_content` on the simulated block. The peer is segyio, copying the same three stacks.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import segyio
from measuring import CBM, measured

from cbm.gas_content.seismic.volumes import create_like, open_volume
from cbm.gas_content.simulated.survey import ANGLES, BIN, write_segy, write_survey


def densified(stack: Path, factor: int) -> Path:
    """Each trace repeated on a finer grid."""
    path, steps = stack.with_stem(f"{stack.stem}{factor}"), np.indices((factor, factor)).reshape(2, -1).T
    with open_volume(stack) as volume:
        lines = (factor * volume.lines[:, None, ::-1] + steps).reshape(-1, 2)
        places = (volume.places[:, None] + (steps - factor // 2) * BIN / factor).reshape(-1, 2)
        write_segy(path, volume.file.trace.raw[:].repeat(factor**2, axis=0), volume.times, lines, places)
    return path


def copy_seconds(stacks: list[Path]) -> float:
    start = time.process_time()
    for stack in stacks:
        with open_volume(stack) as volume, create_like(volume, stack.with_stem("copy"), []) as copy:
            copy.trace = volume.file.trace
    return time.process_time() - start


if __name__ == "__main__":
    run = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        original, seam_top = write_survey(0, Path(scratch) / "survey")
        for factor in (1, 3):
            stacks = [densified(stack, factor) for stack in original]
            request = [f"stacks=[{','.join(map(str, stacks))}]", f"angles={list(ANGLES.values())}"]
            cost = measured([*CBM, "predict", f"run={run}", f"seam_top={seam_top}", *request], Path(scratch))
            with segyio.open(stacks[0], ignore_geometry=True) as file:
                print(
                    f"{file.tracecount:,} traces: {cost['CPU seconds']:.1f} CPU s, "
                    f"{cost['peak MB']:.0f} MB; segyio's copy {copy_seconds(stacks):.1f} CPU s"
                )
