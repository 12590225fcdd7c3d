version: 1
assets: { root: art, include: ["*.glb", "*.bvh"], ignore: [wip/], bvh_unit: cm, bvh_up: y }
model: model
device: cpu
approval: required
baseline: baseline.json
jobs:
  own: { assets: lamp.glb, convert: { clips: sway }, repairs: [smooth, close_loop] }
  mocap:
    assets: hero.glb
    retarget: { from: "mocap/*.bvh", clips: "*", name: "{asset}_take", map: hero.map.yaml }
  cuts:
    assets: hero.glb
    retarget: { from: "mocap/*.bvh" }
    edit: { cut: cuts.csv, mirror: true, markers: [hit=4] }
  directed:
    assets: hero.glb
    generate: { prompt: a person walks, name: stroll, model: starter, seconds: 1, path: "0,0.4;0.2,0.9" }
  moves:
    assets: lamp.glb
    generate:
      prompts: { nod: a lamp nods, agree: it nods, shy: it nods slowly }
      prompts_file: shots.csv
      takes: 2
      seed: 3
      seconds: 0.5
      loop: false
      root_motion: false
      raw: true
      sampler: euler
      steps: 2
  edits:
    assets: lamp.glb
    generate: { prompts: { edited: a lamp nods }, raw: true, keep: { clip: hop, frames: [0, -1] } }
checks:
  - rules:
      { foot_slide: &w { severity: warning }, ground_penetration: *w, pop: *w, naming: { pattern: "[a-z]+" } }
  - assets: lamp.glb
    rules: { jitter: { severity: "off" }, influences: { limit: 4 } }
exports:
  - path: "out/{folder}/{asset}.glb"
  - path: "out/{asset}@{clip}.fbx"
    assets: hero.glb
    unit: cm
    up: z
    fps: 15
    reduce_keys: 0.5
    max_influences: 4
    animation_only: true
  - { path: "out/godot/{asset}.glb", assets: hero.glb, for: godot }
