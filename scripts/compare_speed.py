#!/usr/bin/env python3
"""Time `rigline model bench` beside the same blocks in PyTorch, and hold it to the CPU's speed marks.

Run it on a quiet Linux or macOS machine, with a Python that has PyTorch. It exits 1 if a mark is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

OVER_PADDED, OVER_UNPADDED, MOST_GIGABYTES = 4.0, 1.2, 1.2
# Of one unpadded evaluation, and in gigabytes.
MOST_FOR_A_TAKE, MOST_MEMORY_FOR_A_TAKE = 1.0, 0.3


def measure(command: list[str], threads: int) -> dict[str, Any]:
    """The JSON that a command prints, and the most memory that it held."""
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`{' '.join(command)}` failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {**json.loads(output), "gigabytes": peak_bytes / 1e9}


def measure_take(rigline: str, threads: int) -> tuple[float, float]:
    """The median time of a default take of 3 s, from process start to verified file, and the most gigabytes."""
    rig, times, peaks = Path(__file__).parent.parent / "fixtures/humanoid.glb", [], []
    with tempfile.TemporaryDirectory() as folder:
        for prompt in ("walks", "waves", "jumps", "dances", "sits down"):
            start = time.perf_counter()
            command = [rigline, "generate", str(rig), prompt, "--seconds=3", "--json", "-o", f"{folder}/take.glb"]
            peaks.append(measure(command, threads)["gigabytes"])
            times.append(time.perf_counter() - start)
    return statistics.median(times), max(peaks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigline", type=Path, help="a release build")
    parser.add_argument("--baseline", type=Path, default=Path("../shared/unimate/baseline.py"))
    parser.add_argument("--joints", type=int, default=22, help="the marks are for 22")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()

    joints = f"--joints={args.joints}"
    ours = measure([str(args.rigline.resolve()), "model", "bench", joints, "--device=cpu", "--json"], args.threads)
    theirs = measure([sys.executable, str(args.baseline), joints, f"--threads={args.threads}"], args.threads)

    seconds, rate, best = ours["evaluation_seconds"], ours["gflops"], theirs["matmul_gflops"]
    print(f"{seconds:.3f} s a guided evaluation at {args.joints} joints, on {ours['device']}")
    print(f"{rate:.0f} GFLOP/s, {rate / best:.0%} of the {best:.0f} that PyTorch reaches in a large product")
    marks = {f"{ours['gigabytes']:.2f} GB at most, of {MOST_GIGABYTES} allowed": ours["gigabytes"] < MOST_GIGABYTES}
    for kind, least in (("padded", OVER_PADDED), ("unpadded", OVER_UNPADDED)):
        gain = theirs[f"{kind}_seconds"] / seconds
        marks[f"{gain:.2f} times as fast as {kind} PyTorch ({gain * seconds:.3f} s), of {least} asked"] = gain >= least
    take, memory = measure_take(str(args.rigline.resolve()), args.threads)
    share = take / theirs["unpadded_seconds"]
    marks[f"a starter take costs {share:.2f} of the unpadded evaluation ({take:.3f} s)"] = share <= MOST_FOR_A_TAKE
    marks[f"and {memory:.2f} GB, of {MOST_MEMORY_FOR_A_TAKE} allowed"] = memory < MOST_MEMORY_FOR_A_TAKE
    for mark, is_met in marks.items():
        print("ok  " if is_met else "MISS", mark)
    return 0 if all(marks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
