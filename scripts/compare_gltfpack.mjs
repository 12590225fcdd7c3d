// Packs each asset's plain GLB with `--for web` and with `gltfpack -cc`, and fails if rigline's file is larger or farther off.
// three.js skins the source and both files in 60 poses spread over the clips, and the error is the worst vertex's.
//
//     NODE_PATH=<node_modules with three and gltfpack> node scripts/compare_gltfpack.mjs RIGLINE ASSET...

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";

import { THREE, load, posed, require, sizeOf } from "./in_three.mjs";

const POSES = 60;

function vertices(scene) {
  const points = [];
  scene.traverse((mesh) => {
    const used = mesh.isMesh ? new Set(mesh.geometry.index?.array ?? Array(mesh.geometry.attributes.position.count).keys()) : [];
    for (const index of used) points.push(mesh.getVertexPosition(index, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld));
  });
  return points;
}

// For each pose, every vertex. `source` has the clips whose times count.
function poses({ scene, animations }, source) {
  return Array.from({ length: POSES }, (_, pose) => {
    const place = ((pose + 0.618) / POSES) * source.animations.length;
    const { name, duration } = source.animations[Math.floor(place)];
    return posed(scene, THREE.AnimationClip.findByName(animations, name), (place % 1) * duration, () => vertices(scene));
  });
}

// Packing reorders vertices, so each of the source's is paired with the one that stays nearest through all the poses.
function error(source, packed) {
  const [cell, cells] = [sizeOf(source[0]) / 100, new Map()];
  const key = (point, step = [0, 0, 0]) => point.toArray().map((value, axis) => Math.floor(value / cell) + step[axis]).join();
  packed[0].forEach((point, vertex) => cells.set(key(point), [...(cells.get(key(point)) ?? []), vertex]));
  const around = [-1, 0, 1].flatMap((x) => [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((z) => [x, y, z])));
  const gap = (ours, theirs, limit) => {
    let worst = 0;
    for (let pose = 0; pose < POSES && worst < limit; pose++) worst = Math.max(worst, source[pose][ours].distanceTo(packed[pose][theirs]));
    return worst;
  };
  const nearest = (point, vertex) => {
    const near = around.flatMap((step) => cells.get(key(point, step)) ?? []);
    return near.reduce((best, other) => Math.min(best, gap(vertex, other, best)), Infinity);
  };
  return source[0].map(nearest).reduce((a, b) => Math.max(a, b));
}

const [rigline, ...files] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "compare-gltfpack-"));
const [file, ours, theirs] = ["plain.glb", "ours.glb", "theirs.glb"].map((name) => join(scratch, name));
let behind = 0;
for (const asset of files) {
  execFileSync(rigline, ["convert", asset, file], { stdio: "pipe" });
  execFileSync(rigline, ["convert", file, ours, "--for", "web"], { stdio: "pipe" });
  execFileSync("node", [join(dirname(require.resolve("gltfpack")), "cli.js"), "-cc", "-i", file, "-o", theirs], { stdio: "pipe" });
  const source = await load(file);
  const [truth, results] = [poses(source, source), []];
  for (const packed of [ours, theirs]) {
    results.push({ bytes: statSync(packed).size, mm: 1000 * error(truth, poses(await load(packed), source)) });
  }
  const isBehind = !(results[0].bytes <= results[1].bytes && results[0].mm <= results[1].mm);
  const [a, b] = results.map(({ bytes, mm }) => `${bytes} bytes, ${mm.toFixed(2)} mm`);
  console.log(`${isBehind ? "FAIL" : "ok  "} ${basename(asset)}, ${statSync(file).size} bytes: rigline ${a}; gltfpack ${b}`);
  behind += isBehind;
}
rmSync(scratch, { recursive: true });
process.exit(behind > 0 || files.length === 0 ? 1 : 0);
