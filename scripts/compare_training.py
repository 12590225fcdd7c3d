#!/usr/bin/env python3
"""Time `rigline train` beside the PyTorch prototype of the starter, each 192 wide with 6 blocks and on one thread.

Run it on Linux, with a Python that has PyTorch, transformers and SciPy. Both are measured in the processor time of their
steps alone, so other work on the machine matters little. It exits 1 if the mark is missed.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LEAST_GAIN = 1.5
BATCH = 160
STEPS = 20


def run(command: list[str | Path], folder: Path, path: Path) -> tuple[str, float]:
    """What a command prints, and its processor time."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1", "PYTHONPATH": str(path)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prototype_rate(shared: Path, folder: Path) -> float:
    shutil.copytree(shared / "unimate/prototype", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    folder.chmod(0o700)
    script = (folder / "train.py").read_text().replace("time.monotonic()", "time.process_time()")
    # Its bf16 is emulated, and so far slower than f32, on a processor that lacks it.
    if not re.search("avx512_bf16|amx_bf16", Path("/proc/cpuinfo").read_text()):
        script = script.replace("torch.bfloat16)", "enabled=False)").replace(".bfloat16()", "")
    (folder / "train.py").write_text(script)
    run([sys.executable, "prepare.py", shared, "data.pkl"], folder, shared / "generation")
    output, _ = run(
        [sys.executable, "train.py", "data.pkl", "model.pt", "1", "192", "6", "1"], folder, shared / "generation"
    )
    return int(output.split()[-1]) / 60


def own_rate(rigline: Path, shared: Path, folder: Path) -> float:
    """Reading the corpus is left out, as the difference between two runs."""
    train: list[str | Path] = [rigline, "train", shared / "corpus", shared / "corpus-extra", "-o", folder / "ours"]
    short, long = (run([*train, f"--pause-after={steps}"], folder, folder)[1] for steps in (1, 1 + STEPS))
    return STEPS * BATCH / (long - short)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigline", type=Path, help="a release build")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        theirs = prototype_rate(args.shared.resolve(), Path(folder))
        ours = own_rate(args.rigline.resolve(), args.shared.resolve(), Path(folder))
    print(f"{ours:.0f} samples a second against {theirs:.1f}: {ours / theirs:.1f} times, of {LEAST_GAIN} asked")
    return 0 if ours >= LEAST_GAIN * theirs else 1


if __name__ == "__main__":
    sys.exit(main())
