// Writes each asset with every preset, opens the files in three.js and in Autodesk's FBX SDK (through FBX2glTF), and
// fails unless each joint is where rigline's plain GLB of the asset has it, at rest and on five frames of each clip.
// The GLB files must pass the Khronos glTF Validator too.
//
//     NODE_PATH=<node_modules with three, fbx2gltf and gltf-validator> node scripts/open_presets.mjs RIGLINE ASSET...

import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir, type } from "node:os";
import { basename, dirname, join } from "node:path";

import { THREE, load, posed, require, sizeOf } from "./in_three.mjs";

// As a share of the skeleton's size.
const TOLERANCE = 0.002;
const FPS = 30;

const [rigline, ...assets] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "open-presets-"));
const run = (program, ...words) => execFileSync(program, words, { stdio: "pipe" });
const convert = (...words) => JSON.parse(run(rigline, "convert", "--json", ...words)).assets[0].outputs.map(({ file }) => file);

function bySdk(file) {
  const [program, output] = [join(dirname(require.resolve("fbx2gltf")), "bin", type(), "FBX2glTF"), join(scratch, "sdk.glb")];
  // The package does not mark it as a program.
  chmodSync(program, 0o755);
  run(program, "--binary", "--anim-framerate", `bake${FPS}`, "--input", file, "--output", output);
  return load(output);
}

// The farthest that a joint is from its place, as a share of the size.
function worstGap(reference, wanted, opened, clip) {
  const names = [];
  reference.scene.traverse((node) => node.isBone && names.push(node.name));
  const missing = new THREE.Vector3(Infinity, 0, 0);
  const places = ({ scene }) => () => names.map((name) => scene.getObjectByName(name)?.getWorldPosition(new THREE.Vector3()) ?? missing);
  const size = sizeOf(posed(reference.scene, null, 0, places(reference)));
  // A preset may stretch a clip to end on a frame, and starts it at 0.
  const start = wanted ? Math.min(...wanted.tracks.map((track) => track.times[0])) : 0;
  const frames = wanted ? Math.max(1, Math.round((wanted.duration - start) * FPS)) : 1;
  const gaps = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => {
    const frame = Math.round(share * frames);
    const time = wanted ? start + ((wanted.duration - start) * frame) / frames : 0;
    const theirs = posed(opened.scene, clip, frame / FPS, places(opened));
    return posed(reference.scene, wanted, time, places(reference)).map((place, joint) => place.distanceTo(theirs[joint]));
  });
  return Math.max(...gaps) / size;
}

let failures = 0;
function report(isGood, text) {
  console.log(`${isGood ? "ok  " : "FAIL"} ${text}`);
  failures += !isGood;
}

for (const [number, asset] of assets.entries()) {
  const reference = await load(convert(asset, join(scratch, "reference.glb"))[0]);
  for (const preset of ["unreal", "unity", "godot", "web"]) {
    const files = convert(asset, join(scratch, `${preset}${number}`), "--for", preset, "--fps", `${FPS}`);
    const isFbx = files[0].endsWith(".fbx");
    for (const [reader, open] of [["three.js", load], ...(isFbx ? [["Autodesk's SDK", bySdk]] : [])]) {
      const [clips, gaps] = [[], []];
      for (const file of files) {
        const opened = await open(file);
        gaps.push(worstGap(reference, null, opened, null));
        clips.push(...opened.animations.map((clip) => [opened, clip]));
      }
      gaps.push(...reference.animations.map((wanted, at) => (clips[at] ? worstGap(reference, wanted, ...clips[at]) : Infinity)));
      const worst = Math.max(...gaps);
      report(worst <= TOLERANCE, `${basename(asset)} for ${preset}, in ${reader}: ${clips.length} clips, ${worst.toFixed(5)} of its size`);
    }
    if (!isFbx) {
      const { issues } = await require("gltf-validator").validateBytes(readFileSync(files[0]), { maxIssues: 0 });
      const codes = new Set(issues.messages.filter(({ severity }) => severity === 0).map(({ code }) => code));
      report(codes.size === 0, `${basename(asset)} for ${preset}, in the validator: ${[...codes].join(", ") || "no errors"}`);
    }
  }
}
rmSync(scratch, { recursive: true });
process.exit(failures > 0 || assets.length === 0 ? 1 : 0);
