#!/usr/bin/env python3
"""Check that Blender sees rigline's exports of a character as it sees the character.

Each file is converted to FBX, GLB and USD. Blender imports the source and each export, poses them
in the middle of the first clip, and the joints and skinned vertices are compared in world space.
Run it with a Python that has Blender 5 as a module (`pip install bpy`).
"""

import argparse
import importlib
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Blender's modules have no type stubs, and `mathutils` exists only once `bpy` is loaded.
bpy: Any = importlib.import_module("bpy")
kdtree: Any = importlib.import_module("mathutils.kdtree")
bpy.utils.expose_bundled_modules()
usd: Any = importlib.import_module("pxr.Usd")

Point = tuple[float, ...]

IMPORTERS = {
    ".fbx": ["wm.fbx_import", "import_scene.fbx"],
    ".glb": ["import_scene.gltf"],
    ".gltf": ["import_scene.gltf"],
    **{suffix: ["wm.usd_import"] for suffix in (".usd", ".usda", ".usdc", ".usdz")},
}
TARGETS = [".fbx", ".glb", ".usdc"]


@dataclass
class Pose:
    seconds: float  # from the start of the clip
    joints: dict[str, Point]
    vertices: list[Point]

    def size(self) -> float:
        axes = list(zip(*self.joints.values(), *self.vertices, strict=True))
        return math.dist([min(axis) for axis in axes], [max(axis) for axis in axes])


@contextmanager
def quiet() -> Iterator[None]:
    """Blender's importers log to standard output, partly from C."""
    sys.stdout.flush()
    saved = os.dup(1)
    with open(os.devnull, "wb") as sink:
        os.dup2(sink.fileno(), 1)
        try:
            yield
        finally:
            sys.stdout.flush()
            os.dup2(saved, 1)
            os.close(saved)


def load(path: Path, importer: str, seconds: float | None) -> Pose:
    """The pose `seconds` into the clip that Blender plays first, or on its middle frame."""
    group, operator = importer.split(".")
    with quiet():
        bpy.ops.wm.read_factory_settings(use_empty=True)
        getattr(getattr(bpy.ops, group), operator)(filepath=str(path))
    scene = bpy.context.scene
    playing = [o.animation_data.action for o in scene.objects if o.animation_data]
    ranges = [action.curve_frame_range for action in playing if action]
    if not ranges:
        raise RuntimeError("Blender plays no clip")
    first, last = min(span[0] for span in ranges), max(span[1] for span in ranges)
    rate = scene.render.fps / scene.render.fps_base
    if importer == "wm.usd_import":  # it makes a frame of each time code, whatever the scene's rate
        rate = usd.Stage.Open(str(path)).GetTimeCodesPerSecond()
    if seconds is None:
        seconds = round((last - first) / 2) / rate
    frame = first + seconds * rate
    scene.frame_set(math.floor(frame), subframe=frame % 1)
    return Pose(seconds, dict(joints(scene)), list(vertices(scene)))


def joints(scene: Any) -> Iterator[tuple[str, Point]]:
    for armature in (o for o in scene.objects if o.type == "ARMATURE"):
        for bone in armature.pose.bones:
            # USD cannot spell every name.
            yield re.sub(r"[\W_]", "", bone.name), tuple(armature.matrix_world @ bone.head)


def vertices(scene: Any) -> Iterator[Point]:
    armatures = (o for o in scene.objects if o.type == "ARMATURE")
    bone_shapes = {bone.custom_shape for armature in armatures for bone in armature.pose.bones}
    for mesh in (o for o in scene.objects if o.type == "MESH" and o not in bone_shapes):
        posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        used = {corner.vertex_index for corner in posed.data.loops}
        yield from (tuple(posed.matrix_world @ posed.data.vertices[index].co) for index in used)


def farthest(points: list[Point], others: list[Point]) -> float:
    """How far a point can be from the nearest of the others."""
    if not others:
        return math.inf if points else 0.0
    tree = kdtree.KDTree(len(others))
    for index, point in enumerate(others):
        tree.insert(point, index)
    tree.balance()
    return max((float(tree.find(point)[2]) for point in points), default=0.0)


def compare(source: Pose, export: Pose, tolerance: float) -> tuple[bool, str]:
    if len(export.joints) < len(source.joints):
        return False, f"{len(export.joints)} joints of {len(source.joints)}"
    shared = source.joints.keys() & export.joints.keys()
    # Blender makes up names for joints that have none, so those are found by their place.
    renamed = [point for name, point in source.joints.items() if name not in shared]
    gaps = [math.dist(source.joints[name], export.joints[name]) for name in shared]
    joint = max([*gaps, farthest(renamed, list(export.joints.values()))])
    vertex = max(farthest(source.vertices, export.vertices), farthest(export.vertices, source.vertices))
    report = f"joints {joint * 1000:.3f} mm, vertices {vertex * 1000:.3f} mm"
    report += f", {len(renamed)} joints renamed" if renamed else ""
    return max(joint, vertex) <= tolerance * source.size(), report


def check(rigline: Path, file: Path, scratch: Path, tolerance: float) -> bool:
    source = load(file, IMPORTERS[file.suffix.lower()][0], None)
    print(f"{file.name}: {len(source.joints)} joints, {source.size():.2f} m, at {source.seconds:.3f} s")
    all_pass = True
    for target in TARGETS:
        export = scratch / f"export{target}"
        done = subprocess.run([rigline, "convert", file, export], capture_output=True, text=True, check=False)
        for importer in IMPORTERS[target]:
            try:
                if done.returncode:
                    raise RuntimeError(done.stderr)
                passes, report = compare(source, load(export, importer, source.seconds), tolerance)
            except RuntimeError as error:
                passes, report = False, str(error).strip()
            print(f"  {'ok  ' if passes else 'FAIL'} {target:5} {importer:17} {report}")
            all_pass &= passes
    return all_pass


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigline", type=Path, help="the program to check")
    parser.add_argument("files", type=Path, nargs="+", help="animated characters in FBX, glTF or USD")
    parser.add_argument("--tolerance", type=float, default=1e-3, help="of a character's size (%(default)s)")
    args = parser.parse_args()
    if unknown := [file for file in args.files if file.suffix.lower() not in IMPORTERS or not file.is_file()]:
        parser.error(f"{unknown[0]} is not an FBX, glTF or USD file")
    with tempfile.TemporaryDirectory() as scratch:
        results = [check(args.rigline, file, Path(scratch), args.tolerance) for file in args.files]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
