//! `rigline generate`, with the embedded model.

mod direction;
mod edits;
mod game_ready;
mod hands;
mod objects;
mod sentences;

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Node, RawScene, Scene, Transform};

use crate::{
    rigs::{animated, glb, read_glb},
    scratch::{Run, Scratch, fixture},
};

fn generate(rig: Vec<u8>, prompt: &str, flags: &str) -> (Scratch, Run) {
    let scratch = Scratch::new();
    let args = ["generate", "rig.glb", prompt, "-o", "out.glb"].into_iter().chain(flags.split_whitespace());
    let run = scratch.write("rig.glb", rig).run_args(args);
    (scratch, run)
}

fn take(rig: Vec<u8>, prompt: &str, flags: &str) -> Vec<u8> {
    let (scratch, run) = generate(rig, prompt, flags);
    run.exits(0);
    scratch.read("out.glb")
}

/// The world matrices in each frame of the last clip.
fn frames(scene: &Scene) -> Vec<Vec<DAffine3>> {
    let clip = scene.clips.last().unwrap();
    clip.frame_times().iter().map(|&time| scene.world(&scene.pose(clip, time))).collect()
}

fn path(scene: &Scene, joint: &str) -> Vec<DVec3> {
    let node = scene.nodes.iter().position(|node| node.name == joint).unwrap();
    frames(scene).iter().map(|world| world[node].translation).collect()
}

#[test]
fn a_walk_swings_the_feet_in_turn_and_loops() {
    let scene = read_glb(&take(fixture("humanoid"), "she strolls down the road", ""));
    let (left, right) = (path(&scene, "foot_l"), path(&scene, "foot_r"));
    let leads: Vec<f64> = left.iter().zip(&right).map(|(left, right)| left.z - right.z).collect();
    assert!(leads.iter().any(|&lead| lead > 0.25) && leads.iter().any(|&lead| lead < -0.25), "{leads:?}");
    assert!(left[0].distance(left[left.len() - 1]) < 1e-4);
}

#[test]
fn a_death_ends_on_the_floor_and_a_jump_leaves_it() {
    let head = path(&read_glb(&take(fixture("humanoid"), "he drops dead", "")), "head");
    assert!(head[0].y > 1.1 && head[head.len() - 1].y < 0.6, "{head:?}");
    let foot = path(&read_glb(&take(fixture("humanoid"), "jump", "")), "foot_l");
    assert!(foot.iter().any(|position| position.y > 0.2) && foot.iter().all(|position| position.y > -1e-3), "{foot:?}");
}

#[test]
fn every_body_plan_moves_and_keeps_its_bone_lengths() {
    let plans = [
        ("quadruped", "run"),
        ("bird", "fly"),
        ("fish", "swim"),
        ("snake", "slither"),
        ("insect", "walk"),
        ("lamp", "hop"),
    ];
    for (rig, prompt) in plans {
        let scene = read_glb(&take(fixture(rig), prompt, ""));
        let frames = frames(&scene);
        let turns =
            |node: usize| frames.iter().any(|world| !world[node].matrix3.abs_diff_eq(frames[0][node].matrix3, 0.1));
        assert!((0..scene.nodes.len()).any(turns), "{rig} is frozen");
        for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| node.is_joint) {
            let Some(parent) = node.parent.filter(|&parent| scene.nodes[parent].is_joint) else { continue };
            let length = |world: &Vec<DAffine3>| world[index].translation.distance(world[parent].translation);
            assert!(frames.iter().all(|world| (length(world) - node.rest.translation.length()).abs() < 1e-5), "{rig}");
        }
    }
}

#[test]
fn a_rig_that_is_turned_scaled_or_mirrored_above_its_root_moves_alike() {
    let plain = path(&read_glb(&take(fixture("quadruped"), "walk", "")), "head");
    for scale in [DVec3::splat(0.01), DVec3::splat(-100.0)] {
        // The joints undo the mirror, so the same body hangs from a left-handed parent.
        let outer = Transform { translation: DVec3::X * scale.x, rotation: DQuat::from_rotation_y(1.0), scale };
        let inner = Transform { scale: scale.signum(), ..Transform::IDENTITY };
        let mut raw = read_glb(&fixture("quadruped")).into_raw();
        for rest in [inner, outer] {
            let top = raw.nodes.len();
            raw.nodes.iter_mut().for_each(|node| node.parent = node.parent.or(Some(top)));
            raw.nodes.push(Node { rest, ..Node::default() });
        }
        let undo = (outer.matrix() * inner.matrix()).inverse();
        let moved = path(&read_glb(&take(glb(raw), "walk", "")), "head");
        assert!(plain.iter().zip(moved).all(|(a, b)| a.distance(undo.transform_point3(b)) < 5e-3), "{scale}");
    }
}

#[test]
fn a_seed_gives_the_same_bytes_and_another_seed_another_take() {
    let takes = ["--seed 7", "--seed 7", "--seed 8"].map(|flags| take(fixture("bird"), "flies", flags));
    assert!(takes[0] == takes[1]);
    assert!(frames(&read_glb(&takes[0])) != frames(&read_glb(&takes[2])));
}

#[test]
fn the_clip_is_added_to_the_asset_and_says_where_it_came_from() {
    let rig = glb(animated("lamp"));
    let (before, after) = (read_glb(&rig), read_glb(&take(rig, "the lamp hops", "--seed 3 --name new --seconds 1.5")));
    assert_eq!(after.rest_pose(), before.rest_pose());
    assert_eq!(after.skins[0].inverse_binds, before.skins[0].inverse_binds);
    assert_eq!(after.meshes[0].surfaces[0].positions, before.meshes[0].surfaces[0].positions);
    assert_eq!(after.clips[0].tracks[0].channel, before.clips[0].tracks[0].channel);

    let clip = &after.clips[before.clips.len()];
    assert_eq!((clip.name.as_str(), clip.duration), ("new", 1.5));
    let record = &clip.properties["rigline"];
    assert_eq!(record["version"], 1);
    assert_eq!([&record["prompt"], &record["action"], &record["model"]], ["the lamp hops", "hop", "starter"]);
    assert_eq!((record["seed"].as_u64(), record["licence"].as_str()), (Some(3), Some("MIT OR Apache-2.0")));
}

#[test]
fn words_that_the_model_cannot_honour_are_named() {
    let run = generate(fixture("humanoid"), "nods xqzt without waving", "--json").1.exits(0).says(&["ignores", "xqzt"]);
    assert_eq!(run.json()["ignored_words"], serde_json::json!(["xqzt", "without waving"]));
}

#[test]
fn a_prompt_with_no_known_action_gets_the_nearest_and_no_motion() {
    for (prompt, cause) in [("  ", "empty"), ("a red teapot", "no action"), ("does not walk", "no action")] {
        let (scratch, run) = generate(fixture("lamp"), prompt, "");
        run.exits(2).says(&["rig.glb", cause, "the nearest that it knows"]);
        assert_eq!(scratch.files(""), ["rig.glb"]);
    }
}

#[test]
fn a_static_prop_is_refused() {
    let mut meshes = read_glb(&fixture("lamp")).into_raw().meshes;
    meshes[0].surfaces.iter_mut().for_each(|surface| (surface.influences, surface.materials) = Default::default());
    let prop = RawScene { nodes: vec![Node { mesh: Some(0), ..Node::default() }], meshes, ..RawScene::default() };
    generate(glb(prop), "jump", "").1.exits(1).says(&["rig.glb", "no skeleton"]);
}

#[test]
fn a_missing_model_and_an_absurd_length_are_refused() {
    generate(fixture("lamp"), "jump", "--model nowhere").1.exits(2).says(&["nowhere", "no such model"]);
    generate(fixture("lamp"), "jump", "--seconds nan").1.exits(2).says(&["length"]);
}

#[test]
fn a_format_that_holds_one_clip_gets_the_new_one() {
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(animated("lamp")));
    scratch.run("generate lamp.glb jumps --seconds 3 -o lamp.bvh").exits(0).says(&["BVH holds one", "`sway`"]);
    scratch.run("inspect lamp.bvh").exits(0).prints(&["3.000 s"]);
}

#[test]
fn only_a_name_that_was_asked_for_replaces_a_clip() {
    let mut raw = animated("lamp");
    (raw.clips[0].name, raw.clips[1].name) = ("generated".into(), "go_2".into());
    let clips = |flags: &str| {
        let scene = read_glb(&take(glb(raw.clone()), "walks", &format!("--raw --seconds 2 {flags}")));
        Vec::from_iter(scene.clips.iter().map(|clip| format!("{} {:.0}", clip.name, clip.duration)))
    };
    assert_eq!(clips(""), ["generated_earlier 1", "go_2 1", "generated 2"]);
    assert_eq!(clips("--name go --takes 2"), ["generated 1", "go_2_earlier 1", "go 2", "go_2 2"]);
    assert_eq!(clips("--name go_2"), ["generated 1", "go_2 2"]);
}
