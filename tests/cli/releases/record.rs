//! Writes this version's folder in `tests/releases`.

use serde_json::json;

use super::*;
use crate::{
    review::terminal::Terminal,
    rigs::{animated, glb},
};

const CONFIG: &str = r#"version: 1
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
"#;
const STARTER: &str = "network: { width: 32, layers: 1 }\nseed: 1\nadam_rate: 0.01\nmuon_rate: 0.02";
const PAPER: &str = "architecture: unimate\nnetwork: { width: 16, layers: 1, heads: 2, frames: 12 }\nrate: 0.01";
/// A studio's first day. It leaves a slot in each state that is stored.
const DAY: &str = "train corpus --recipe model.yaml -o model --pause-after 10
train corpus --recipe paper.yaml -o paper --pause-after 10
convert dancer.glb art/mocap/dance.bvh --clip sway
retarget art/mocap/dance.bvh art/hero.glb --write-map hero.map.yaml
run --write-baseline
approve hero.glb --by Ada --note 'Good; keep the hips.'
approve lamp.glb sway --by Ada
approve lamp.glb edited --by Ada
reject lamp.glb nod --by Zoë --note 'Too timid'
approve lamp.glb nod --by Zoë
queue add lamp.glb 'a lamp nods slowly' --name drowsy --takes 2
queue priority lamp.glb drowsy --to 5
queue more lamp.glb bow --takes 1
queue more lamp.glb shy
queue cancel lamp.glb shy
export";

fn sources() -> Project {
    let project = Project::empty();
    let recipe = |rest| format!("version: 1\nname: tiny\nlicence: CC0-1.0\nsteps: 20\nbatch: 2\n{rest}\n");
    let entry = |split| json!({ "file": "lamp.glb", "animation": "sway", "action": "nod", "captions": ["A lamp nods."], "split": split });
    let still = rigline_scene::RawScene { clips: Vec::new(), ..animated("humanoid") };
    let scratch = project.0.write("pipeline.yaml", CONFIG).write("shots.csv", "name,prompt,seconds\nbow,it nods,0.4\n");
    scratch.write("cuts.csv", "name,first,last\nopening,0,10\n");
    scratch.write("model.yaml", recipe(STARTER)).write("paper.yaml", recipe(PAPER));
    scratch.write("corpus/clips.jsonl", format!("{}\n{}\n", entry("train"), entry("val")));
    scratch.write("corpus/lamp.glb", glb(animated("lamp"))).write("art/lamp.glb", glb(animated("lamp")));
    scratch.write("dancer.glb", glb(animated("humanoid"))).write("art/hero.glb", glb(still));
    scratch
        .write("art/hero.glb.anatomy.yaml", "version: 1\nforward: +z\nfloor: 0.0\n")
        .write("art/wip/cut.glb", "glTF");
    project
}

#[test]
#[ignore = "it writes into the checkout"]
fn record_this_version() {
    let (last, release) = (releases().pop().unwrap(), Path::new(RELEASES).join(env!("CARGO_PKG_VERSION")));
    let (script, motions) = (text(&last, "script.txt"), text(&last, "motions.txt"));
    let write = |name: &str, bytes: &[u8]| {
        fs::create_dir_all(release.join(name).parent().unwrap()).unwrap();
        fs::write(release.join(name), bytes).unwrap();
    };
    drop(fs::remove_dir_all(release.join("project")));

    let project = sources();
    DAY.lines().chain(steps(&motions).iter().map(|step| step.0)).for_each(|line| _ = project.run(line).exits(0));
    // Only the screen writes notes. With no model it can make no takes meanwhile.
    fs::rename(project.0.path("model"), project.0.path("aside")).unwrap();
    let mut screen = Terminal::open(&project.0.path(""), "review", &[], [120, 40]);
    screen.sees(&["stopped", "0 1x"]).keys("\"").sees(&["A note on"]);
    screen.keys("Mind the knee\r").sees(&["Mind the knee", "!A note on"]).quit();
    fs::rename(project.0.path("aside"), project.0.path("model")).unwrap();
    for command in ["status", "queue"] {
        write(&format!("{command}.json"), project.run(&format!("{command} --json")).exits(0).stdout.as_bytes());
    }
    fs::rename(project.0.path("out"), project.0.path("exported")).unwrap();
    let is_kept = |file: &&String| !["hub/", ".cache/", ".rigline/.gitignore"].iter().any(|own| file.starts_with(own));
    for file in project.0.files("").iter().filter(is_kept) {
        write(&format!("project/{file}"), &project.0.read(file));
    }

    let lines = |facts: &BTreeSet<String>| facts.iter().map(|fact| format!("{fact}\n")).collect::<String>();
    let project = Project::of(&release);
    let step = |(line, _): &(&str, _)| format!("$ rigline {line}\n{}", lines(&project.facts_of(line)));
    write("script.txt", steps(&script).iter().map(step).collect::<Vec<_>>().join("\n").as_bytes());
    write("motions.txt", motions.as_bytes());
    write("commands.txt", lines(&INTERFACE).as_bytes());
}
