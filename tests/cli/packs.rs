//! Retargeting files as they come from packs and from capture.

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, RawScene, Track};

use crate::{
    rigs::{glb, read_glb},
    scratch::{Scratch, fixture},
};

fn humanoid() -> RawScene {
    read_glb(&fixture("humanoid")).into_raw()
}

pub fn giant() -> Vec<u8> {
    let mut raw = humanoid();
    raw.nodes[0].rest.scale = DVec3::splat(2.0);
    glb(raw)
}

/// A second in which the named joints rotate about Z, by the angles given for each frame.
fn clip(raw: &RawScene, joints: &[(&str, &dyn Fn(usize) -> f64)]) -> Clip {
    let clip = Clip { name: "move".into(), duration: 1.0, frame_rate: Some(30.0), ..Clip::default() };
    let track = |(name, angle): &(&str, &dyn Fn(usize) -> f64)| {
        let values = (0..=30).map(|frame| DQuat::from_rotation_z(angle(frame))).collect();
        let node = raw.nodes.iter().rposition(|node| node.name == *name).unwrap();
        Track::new(node, Channel::Rotation(Curve::linear(clip.frame_times(), values)))
    };
    Clip { tracks: joints.iter().map(track).collect(), ..clip.clone() }
}

/// Animation alone, which rests in its first frame with one arm down and its head to one side.
pub fn posed() -> Vec<u8> {
    let mut raw = humanoid();
    raw.nodes.iter_mut().for_each(|node| (node.mesh, node.skin) = (None, None));
    raw.meshes.clear();
    raw.skins.clear();
    raw.clips = vec![clip(&raw, &[("upper_arm_l", &|frame| frame as f64 / 30.0 - 1.2), ("head", &|_| 0.4)])];
    for Track { node, channel, .. } in &raw.clips[0].tracks {
        if let Channel::Rotation(curve) = channel {
            raw.nodes[*node].rest.rotation = curve.values[0];
        }
    }
    glb(raw)
}

/// A joint's rotation about Z at the start of a file's first clip, and the clip's last frame.
pub fn start(scratch: &Scratch, file: &str, joint: &str) -> (f64, f64) {
    let scene = read_glb(&scratch.read(file));
    let node = scene.nodes.iter().position(|node| node.name == joint).unwrap();
    let angle = scene.pose(&scene.clips[0], 0.0).locals[node].rotation.to_scaled_axis().z;
    ((angle * 10.0).round() / 10.0, (scene.clips[0].duration * 30.0).round())
}

#[test]
fn a_posed_file_gets_its_reference_from_the_user_from_beside_it_or_from_its_own_joints() {
    let scratch = Scratch::new();
    scratch.write("pack/aim.glb", posed()).write("giant.glb", giant()).write("hero.glb", fixture("humanoid"));
    scratch.write("pack/broken.glb", "broken").write("pack/fox.glb", fixture("quadruped"));
    let run = |flags: &str| {
        let run = scratch.run(&format!("retarget pack/aim.glb giant.glb -o out.glb {flags}")).exits(0);
        assert_eq!(start(&scratch, "out.glb", "head").0, 0.4);
        run
    };
    run("").says(&["a reference pose is rebuilt"]);
    assert!(!run("--source-rest hero.glb").stderr.contains("rests in a pose"));
    scratch.write("pack/soldier.glb", fixture("humanoid"));
    run("").says(&["that of soldier.glb"]);

    let command = "retarget pack/aim.glb giant.glb -o out.glb --source-rest";
    scratch.run(&format!("{command} pack/fox.glb")).exits(1).says(&["aim.glb", "fox.glb cannot give its rest pose"]);
    scratch.run(&format!("{command} gone.glb")).exits(2).says(&["gone.glb"]);
    let run = scratch.run("retarget pack/aim.glb hero.glb -o own.glb").exits(0).prints(&["exactly"]);
    assert!(!run.stderr.contains("rests in a pose"));
}

#[test]
fn a_calibration_pose_is_dropped_unless_it_is_kept_and_findings_are_printed() {
    let mut raw = humanoid();
    let hang = |frame: usize| if frame == 0 { 0.0 } else { 1.2 - frame as f64 / 100.0 };
    raw.clips = vec![clip(&raw, &[("upper_arm_l", &|frame| -hang(frame)), ("upper_arm_r", &hang)])];
    let scratch = Scratch::new();
    scratch.write("take.glb", glb(raw)).write("giant.glb", giant()).run("convert take.glb take.bvh").exits(0);
    scratch.run("retarget take.bvh giant.glb -o out.glb").exits(0).says(&["calibration pose", "1 frame"]);
    assert_eq!(start(&scratch, "out.glb", "upper_arm_r"), (1.2, 29.0));

    scratch.run("retarget take.bvh giant.glb -o out.glb --keep-t-pose").exits(0).says(&["out.glb: clip `take`"]);
    assert_eq!(start(&scratch, "out.glb", "upper_arm_r"), (0.0, 30.0));
    let report = scratch.run("retarget take.bvh giant.glb -o out.glb --keep-t-pose --json").exits(0).json();
    assert_eq!(report["targets"][0]["findings"][0]["clip"], "take");
}

#[test]
fn of_two_skeletons_the_one_that_moves_is_the_source() {
    let mut raw = humanoid();
    let (count, mut second, mut skin) = (raw.nodes.len(), raw.nodes.clone(), raw.skins[0].clone());
    second
        .iter_mut()
        .for_each(|node| (node.parent, node.skin) = (node.parent.map(|p| p + count), node.skin.map(|_| 1)));
    second[0].rest.translation.x = 2.0;
    skin.joints.iter_mut().for_each(|joint| *joint += count);
    raw.nodes.extend(second);
    raw.skins.push(skin);
    raw.clips = vec![clip(&raw, &[("head", &|frame| 0.5 - frame as f64 / 30.0)])];
    let scratch = Scratch::new();
    scratch.write("pair.glb", glb(raw)).write("giant.glb", giant());
    scratch.run("retarget pair.glb giant.glb -o out.glb").exits(0);
    assert_eq!(start(&scratch, "out.glb", "head").0, 0.5);
}

#[test]
fn one_anatomy_file_serves_the_rigs_of_a_folder_that_have_its_joints_and_no_file_of_their_own() {
    let scratch = Scratch::new();
    for (file, name) in [("a", "humanoid"), ("b", "humanoid"), ("fish", "fish")] {
        scratch.write(format!("pack/{file}.glb"), fixture(name));
    }
    scratch.write("pack/anatomy.yaml", "version: 1\nforward: -z\nroles:\n  hand_tip_l: other\n");
    scratch.write("pack/b.glb.anatomy.yaml", "version: 1\nforward: +x\n");
    let forward = |file: &str| {
        scratch.run(&format!("inspect pack/{file}.glb --json")).json()["assets"][0]["anatomy"]["forward"].clone()
    };
    assert_eq!(["a", "b", "fish"].map(forward), ["-z", "+x", "+z"]);
    scratch.write("pack/anatomy.yaml", "version: 1\nroles:\n  hand_tip_l: other\n  hed: head\n");
    scratch.run("inspect pack/a.glb").exits(1).says(&["anatomy.yaml: line 4"]);
}
