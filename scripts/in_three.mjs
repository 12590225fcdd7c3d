// Loads and poses assets with three.js, under Node and without their images. NODE_PATH must have `three`.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

// Unlike `import`, `require` looks in NODE_PATH.
export const require = createRequire(import.meta.url);
const fromThree = (file) => import(pathToFileURL(join(dirname(require.resolve("three")), "..", file)));

globalThis.self = globalThis.window = globalThis;
export const THREE = await fromThree("build/three.module.js");
const { GLTFLoader } = await fromThree("examples/jsm/loaders/GLTFLoader.js");
const { FBXLoader } = await fromThree("examples/jsm/loaders/FBXLoader.js");
const { MeshoptDecoder } = await fromThree("examples/jsm/libs/meshopt_decoder.module.js");
THREE.TextureLoader.prototype.load = () => new THREE.Texture();

function loadFbx(bytes) {
  let isZUp = false;
  console.warn = (text) => (isZUp ||= text.includes("Z-UP"));
  const top = new FBXLoader().parse(bytes, "");
  // Given a lone group at the top, the loader stands a Z-up file upright by overwriting that group's own rotation.
  top.matrix.decompose(top.position, top.quaternion, top.scale);
  const scene = new THREE.Group().add(top).rotateX(isZUp ? -Math.PI / 2 : 0);
  scene.scale.setScalar(top.userData.unitScaleFactor / 100);
  return { scene, animations: top.animations };
}

// Gives `scene`, in metres, and `animations`.
export async function load(file) {
  const bytes = new Uint8Array(readFileSync(file)).buffer;
  if (file.endsWith(".fbx")) return loadFbx(bytes);
  const noImages = () => ({ name: "no_images", loadTexture: async () => new THREE.Texture() });
  return new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(noImages).parseAsync(bytes, "");
}

// What `look` returns while the clip holds the scene at that time. With no clip, the scene is at rest.
export function posed(scene, clip, time, look) {
  const mixer = new THREE.AnimationMixer(scene);
  if (clip) Object.assign(mixer.clipAction(clip).setLoop(THREE.LoopOnce), { clampWhenFinished: true }).play();
  mixer.update(time);
  scene.updateMatrixWorld(true);
  const seen = look();
  mixer.stopAllAction();
  return seen;
}

export const sizeOf = (points) => new THREE.Box3().setFromPoints(points).getSize(new THREE.Vector3()).length();
