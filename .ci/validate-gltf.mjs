// Converts every asset under some folders to GLB, and fails if the Khronos glTF Validator finds a kind of error in an
// output that it does not find in the source. Assets that rigline refuses are counted and skipped.
//
//     NODE_PATH=<node_modules with gltf-validator> node .ci/validate-gltf.mjs RIGLINE FOLDER...

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

// Unlike `import`, `require` looks in NODE_PATH.
const validator = createRequire(import.meta.url)("gltf-validator");

const ASSET = /\.(glb|gltf|fbx|usd[acz]?|bvh)$/i;
const GLTF = /\.(glb|gltf)$/i;

function assets(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? assets(path) : ASSET.test(path) ? [path] : [];
  });
}

async function errors(path) {
  const externalResourceFunction = async (uri) => readFileSync(join(dirname(path), decodeURIComponent(uri)));
  const options = { externalResourceFunction, maxIssues: 0 };
  try {
    const report = await validator.validateBytes(readFileSync(path), options);
    return report.issues.messages.filter((message) => message.severity === 0);
  } catch (error) {
    return [{ code: "UNREADABLE", message: String(error) }];
  }
}

const [rigline, ...folders] = process.argv.slice(2);
if (folders.length === 0) {
  console.error("usage: node validate-gltf.mjs RIGLINE FOLDER...");
  process.exit(2);
}
const scratch = mkdtempSync(join(tmpdir(), "validate-gltf-"));
const output = join(scratch, "out.glb");
const count = { valid: 0, invalid: 0, refused: 0 };
for (const source of folders.flatMap(assets).sort()) {
  rmSync(output, { force: true });
  const run = spawnSync(rigline, ["convert", source, output]);
  if (run.status === 1) {
    count.refused += 1;
    continue;
  }
  let found = run.status === 0 ? await errors(output) : [{ code: "CRASH", message: `${run.error ?? run.stderr}` }];
  if (found.length > 0 && run.status === 0 && GLTF.test(source)) {
    const inherited = new Set((await errors(source)).map((error) => error.code));
    found = found.filter((error) => !inherited.has(error.code));
  }
  count[found.length > 0 ? "invalid" : "valid"] += 1;
  for (const { code, pointer, message } of new Map(found.map((error) => [error.code, error])).values()) {
    console.log(`FAIL ${source}: ${code} ${pointer ?? ""} ${message}`);
  }
}
rmSync(scratch, { recursive: true });
console.log(`${count.valid} of ${count.valid + count.invalid} outputs have no new errors; ${count.refused} refused`);
process.exit(count.invalid > 0 || count.valid === 0 ? 1 : 0);
