//! `--for`, `--events`, and what a shipped file leaves out.

use glam::Vec3;
use rigline_scene::{BlendShape, Channel, Curve, NoSideFiles, Scene, ShapeOffsets, Track};
use serde_json::{Value, json};

use crate::{
    edit::write_take,
    rigs::{animated, contains, glb, read_glb, with_lamp},
    scratch::{Scratch, fixture},
};

fn read_fbx(scratch: &Scratch, file: &str) -> Scene {
    rigline_fbx::read(scratch.read(file), &NoSideFiles).unwrap().scene
}

fn listed(scratch: &Scratch, file: &str) -> Value {
    serde_json::from_slice::<Value>(&scratch.read(format!("{file}.clips.json"))).unwrap()["clips"][0].clone()
}

/// `hero.glb`, whose `walk` is a loop of one stride.
fn with_walker() -> Scratch {
    let scratch = Scratch::new();
    write_take(&scratch, "take.bvh");
    scratch.run("edit walker.glb -o hero.glb --find-loop --recentre --marker wave=20").exits(0);
    scratch
}

#[test]
fn unreal_gets_the_mesh_once_and_each_clip_alone_on_the_same_skeleton() {
    let scratch = Scratch::new();
    write_take(&scratch, "take.bvh");
    let mut bare = read_glb(&scratch.read("walker.glb")).into_raw();
    bare.nodes[bare.skins[0].joints[0]].is_joint = false;
    bare.nodes.iter_mut().for_each(|node| (node.mesh, node.skin) = (None, None));
    (bare.skins, bare.meshes) = (Vec::new(), Vec::new());
    scratch
        .write("bare.glb", glb(bare))
        .run("convert bare.glb bare/take.fbx --for unreal")
        .exits(0)
        .says(&["a root joint is added"]);
    scratch.run("convert walker.glb out --for unreal").exits(0);
    assert_eq!(scratch.files("out"), ["walker.fbx", "walker@walk.fbx", "walker@walk.fbx.clips.json"]);
    let [mesh, clip] = ["out/walker.fbx", "out/walker@walk.fbx"].map(|file| read_fbx(&scratch, file));
    assert!(mesh.clips.is_empty() && !mesh.meshes.is_empty() && clip.meshes.is_empty());
    assert_eq!(mesh.source.space, rigline_scene::Space::z_up(0.01));
    let names = |scene: &Scene| Vec::from_iter(scene.nodes.iter().filter(|n| n.is_joint).map(|n| n.name.clone()));
    assert_eq!(names(&mesh), names(&clip));
    let is_an_empty_leaf = |node: usize| !clip.nodes[node].is_joint && clip.children(node).is_empty();
    assert!(!(0..clip.nodes.len()).any(is_an_empty_leaf));

    for scene in [clip, read_fbx(&scratch, "bare/take@walk.fbx")] {
        let root = *scene.order().iter().find(|&&node| scene.nodes[node].is_joint).unwrap();
        let end = scene.world(&scene.pose(&scene.clips[0], scene.clips[0].duration))[root].translation;
        assert!(end.length() > 2.0 && end.y.abs() < 0.1, "the root travels along the floor: {end}");
        let is_step = |channel: &Channel| matches!(channel, Channel::Property { name, .. } if name == "footstep_left");
        assert!(scene.clips[0].tracks.iter().any(|track| track.node == root && is_step(&track.channel)));
    }
    let report = scratch.run("diff out/walker@walk.fbx walker.glb --json").json();
    assert_eq!(report["mismatches"].as_array().unwrap().last().unwrap(), "the meshes are new");
}

#[test]
fn a_clip_ends_on_a_whole_frame() {
    let scratch = with_lamp();
    scratch.run("edit lamp.glb -o slow.fbx --speed 0.8 --fps 30 --for unity").exits(0).says(&["up to half a frame"]);
    let clip = &read_fbx(&scratch, "slow@hop.fbx").clips[0];
    assert!((clip.duration * 30.0 - 38.0).abs() < 1e-4, "{}", clip.duration);
}

#[test]
fn a_mesh_stays_with_the_clip_that_plays_its_blend_shapes() {
    let mut raw = animated("lamp");
    raw.meshes[0].shapes.push(BlendShape { name: "puff".into(), weight: 0.0 });
    let offsets = ShapeOffsets { vertices: vec![0], positions: vec![Vec3::X * 0.1], normals: Vec::new() };
    raw.meshes[0].surfaces.iter_mut().for_each(|surface| surface.shapes.push(offsets.clone()));
    let node = raw.nodes.iter().position(|node| node.mesh == Some(0)).unwrap();
    let curve = Curve::linear([0.0, 1.0].into(), vec![0.0, 1.0]);
    raw.clips[0].tracks.push(Track::new(node, Channel::Weight { shape: 0, curve }));
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(raw)).run("convert lamp.glb lamp.fbx --for unity").exits(0);
    assert_eq!(["lamp@sway.fbx", "lamp@hop.fbx"].map(|file| read_fbx(&scratch, file).meshes.len()), [1, 0]);
    scratch.run("convert lamp.glb web.glb --for web").exits(0);
    scratch.run("diff lamp.glb web.glb --looks").exits(0);
}

#[test]
fn godot_knows_a_loop_by_its_name_and_the_list_has_its_speed_and_events() {
    let scratch = with_walker();
    for _ in 0..2 {
        scratch.run("convert hero.glb out/hero.glb --for godot").exits(0);
    }
    assert_eq!(read_glb(&scratch.read("out/hero.glb")).clips[0].name, "walk-loop");
    let clip = listed(&scratch, "out/hero.glb");
    assert_eq!([&clip["frames"], &clip["seconds"], &clip["loop"]], [&json!(31), &json!(1.0), &json!(true)]);
    assert!((0.69..0.72).contains(&clip["speed"].as_f64().unwrap()), "{clip}");
    let frame = |name: &str| {
        let events = clip["events"].as_array().unwrap().iter().filter(|event| event["name"] == name);
        let [frame] = Vec::from_iter(events.map(|event| event["frame"].as_u64().unwrap()))[..] else {
            panic!("{clip}")
        };
        frame
    };
    assert_eq!(frame("footstep_left").abs_diff(frame("footstep_right")), 15);
}

#[test]
fn a_list_of_clips_does_not_replace_someone_elses_file() {
    let scratch = with_lamp();
    scratch.write("a.usda.clips.json", "{}").run("convert lamp.glb a.usda --events").exits(1).says(&["--overwrite"]);
    assert_eq!(scratch.files("."), ["a.usda.clips.json", "lamp.glb"]);
}

#[test]
fn a_preset_refuses_another_format() {
    let scratch = with_lamp();
    scratch.run("convert lamp.glb a.glb --for unity").exits(2).says(&["write .fbx"]);
    scratch.run("convert lamp.glb a.fbx --for web").exits(2).says(&["write .glb"]);
}

#[test]
fn a_file_for_the_web_is_small_and_within_the_tolerance() {
    let scratch = Scratch::new();
    scratch.write("in.glb", glb(animated("quadruped")));
    let mut sizes = vec![scratch.read("in.glb").len()];
    for tolerance in ["0.00005", "0.001"] {
        scratch.run(&format!("convert in.glb out.glb --for web --tolerance {tolerance}")).exits(0);
        scratch.run(&format!("diff in.glb out.glb --looks --tolerance {tolerance}")).exits(0);
        sizes.push(scratch.read("out.glb").len());
    }
    assert!(sizes[2] < sizes[1] && sizes[2] < sizes[0] / 2, "{sizes:?}");
    scratch.run("convert in.glb no.glb --for web --tolerance 0").exits(1).says(&["failed its verification"]);
}

#[test]
fn a_shipped_file_keeps_its_licence_and_not_its_prompt() {
    let scratch = Scratch::new();
    scratch.write("art/lamp.glb", fixture("lamp"));
    scratch.run_args(["generate", "art/lamp.glb", "hush nods", "--name", "nod", "-o", "art/made.glb"]).exits(0);
    scratch.run("convert art/made.glb a.glb --for web").exits(0);
    scratch.run("convert art/made.glb b.glb --for web --keep-prompts").exits(0);
    let exports = "exports: [{ path: 'a/{asset}.glb' }, { path: 'b/{asset}.glb', keep_prompts: true }]";
    let job = "jobs: { all: { assets: made.glb, convert: {} } }";
    scratch.write("pipeline.yaml", format!("version: 1\nassets: {{ root: art }}\n{job}\n{exports}"));
    for line in ["run", "approve made.glb", "export"] {
        scratch.run(line).exits(0);
    }
    for (file, is_kept) in
        [("art/made.glb", true), ("a.glb", false), ("b.glb", true), ("a/made.glb", false), ("b/made.glb", true)]
    {
        assert_eq!(contains(&scratch.read(file), b"hush"), is_kept, "{file}");
        let record = &read_glb(&scratch.read(file)).clips[0].properties["rigline"];
        assert!(record["licence"].is_string() && record["model"].is_string());
    }
}

#[test]
fn a_rig_gets_the_names_of_godots_profile() {
    let scratch = Scratch::new();
    scratch.write("a.glb", fixture("humanoid")).run("rename a.glb godot -o b.glb").exits(0);
    let scene = read_glb(&scratch.read("b.glb"));
    for name in ["Hips", "Chest", "LeftUpperArm", "RightLowerLeg", "LeftToes"] {
        assert!(scene.nodes.iter().any(|node| node.name == name), "{name}");
    }
}

#[test]
fn the_manuals_walk_through_takes_raw_capture_to_two_engines() {
    let (scratch, page) = (Scratch::new(), include_str!("../../docs/engines.md"));
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    ["art/takes/07_01.bvh", "art/takes/09_01.bvh"].iter().for_each(|file| write_take(&scratch, file));
    scratch.write("art/hero.glb", fixture("humanoid")).write("cuts.csv", block("csv"));
    scratch.write("pipeline.yaml", block("yaml")).run("run --require-approved").exits(0);
    let clips = ["run", "step_left", "step_right", "walk"];
    let of_clips = clips.iter().flat_map(|clip| ["", ".clips.json"].map(|end| format!("hero@{clip}.fbx{end}")));
    assert_eq!(scratch.files("out/unreal"), Vec::from_iter(["hero.fbx".into()].into_iter().chain(of_clips)));
    let mut names = Vec::from_iter(read_glb(&scratch.read("out/godot/hero.glb")).clips.iter().map(|c| c.name.clone()));
    names.sort();
    assert_eq!(names, ["run-loop", "step_left", "step_right", "walk-loop"]);
    let walk = listed(&scratch, "out/unreal/hero@walk.fbx");
    assert_eq!([&walk["frames"], &walk["fps"], &walk["loop"]], [&json!(31), &json!(30.0), &json!(true)]);
    assert!(read_fbx(&scratch, "out/unreal/hero.fbx").clips.is_empty());

    // A rejected clip leaves both engines, with its list.
    scratch.run("reject hero.glb walk").exits(0);
    scratch.run("export").exits(0);
    assert!(scratch.files("out").iter().all(|file| !file.contains("walk")));
    assert!(!contains(&scratch.read("out/godot/hero.glb.clips.json"), b"walk"));
}
