"""Writes a model folder of the released size and layout, with weights from a formula, to measure time and memory.

    python scripts/formula_model.py GOLDEN/network OUT

The weights make no motion. It needs NumPy, and not PyTorch.
"""

import argparse
import csv
import io
import math
import pickle
import shutil
import sys
import types
import zipfile
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


def formula(name: str, shape: tuple[int, ...]) -> bytes:
    """The weights of the golden vectors, with seed 1."""
    start = 0xCBF29CE484222325
    for byte in name.encode():
        start = (start ^ byte) * 0x100000001B3 % 2**64
    z = np.arange(1, math.prod(shape) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(start + 1)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    uniform = ((z ^ (z >> np.uint64(31))) >> np.uint64(40)) / 2**23 - 1
    middle, spread = 0.0, math.sqrt(3 / shape[-1])
    if name.endswith("bias"):
        spread = 0.1
    elif len(shape) == 1:
        middle, spread = 1.0, 0.25
    elif name.endswith(("embedding.weight", "queries")):
        spread = 1.0
    elif name.endswith(("cond_embedder.weight", "joint_name_embedder.weight", "phi.0.weight")):
        spread *= 4
    elif "adaLN" in name:
        spread /= 2
    return bytes((middle + spread * uniform).astype("<f4").tobytes())


def stand_in(module: str, name: str) -> type:
    """A class that is pickled as one of PyTorch's names."""
    found = type(name, (), {"__module__": module})
    setattr(sys.modules.setdefault(module, types.ModuleType(module)), name, found)
    return found


STORAGE = stand_in("torch", "FloatStorage")
REBUILD = stand_in("torch._utils", "_rebuild_tensor_v2")


@dataclass
class Storage:
    key: str
    count: int


@dataclass
class Tensor:
    key: str
    shape: tuple[int, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        strides = tuple(math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape)))
        return REBUILD, (Storage(self.key, math.prod(self.shape)), 0, self.shape, strides, False, OrderedDict())


class Pickler(pickle.Pickler):
    def persistent_id(self, obj: Any) -> Any:
        return ("storage", STORAGE, obj.key, "cuda:0", obj.count) if isinstance(obj, Storage) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golden", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    with (args.golden / "released.tensors.tsv").open() as table:
        shapes = {
            row["name"]: tuple(map(int, row["shape"].split("x"))) for row in csv.DictReader(table, delimiter="\t")
        }
    (args.out / "checkpoints").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(args.golden / "released.config.json", args.out / "config.json")
    shutil.copyfile(args.golden / "tiny_model/dataset_stats.npy", args.out / "dataset_stats.npy")

    # Like the released file, it holds the network four times over.
    raw, average, *moments = ([Tensor(f"{copy}.{name}", shape) for name, shape in shapes.items()] for copy in range(4))
    checkpoint = {
        "model_state_dict": OrderedDict(zip(shapes, raw, strict=True)),
        "optimizer_state_dict": {"state": moments},
        "ema_state_dict": {"shadow_params": average},
    }
    pickled = io.BytesIO()
    Pickler(pickled, protocol=2).dump(checkpoint)
    with zipfile.ZipFile(args.out / "checkpoints/checkpoint_step_1.pt", "w") as archive:
        archive.writestr("checkpoint/data.pkl", pickled.getvalue())
        for name, shape in shapes.items():
            numbers = formula(name, shape)
            for copy in range(4):
                archive.writestr(f"checkpoint/data/{copy}.{name}", numbers)


if __name__ == "__main__":
    main()
