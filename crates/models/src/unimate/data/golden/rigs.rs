//! Whole rigs, from a scene and its clip to features, and back to keys.

use std::{f64::consts::TAU, sync::Arc};

use candle_core::Device;
use glam::{DAffine3, DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, Overrides, Point},
    motion::{BodyPose, poses_of_clip},
};
use rigline_scene::{Channel, Clip, Curve, Node, Notes, RawScene, Scene, Track, Transform};

use super::{Vectors, choices, field, numbers, tree};
use crate::unimate::{
    data::{
        FRAME_RATE, Frame, Puppet, Statistics,
        features::{self, POSITION},
        outline::Outline,
        prune::prune,
        reduce,
        skeleton::spectrum,
    },
    files::read_json,
};

fn scene(case: &Vectors) -> Scene {
    let (names, tree) = (field::<Vec<String>>(&case.json, "names"), tree(&case.json, "parents"));
    let (bones, rest, keys) =
        (case.points("in.rest_translation"), case.turns("in.rest_rotation"), case.turns("in.clip_rotation"));
    let node = |joint: usize| {
        let rest = Transform { translation: bones[joint], rotation: rest[joint], scale: DVec3::ONE };
        Node { name: names[joint].clone(), parent: tree.parent(joint), rest, is_joint: true, ..Node::default() }
    };
    let path = case.points("in.clip_root_translation");
    let times: Arc<[f64]> = (0..path.len()).map(|frame| frame as f64 / FRAME_RATE).collect();
    let turning = |joint| Curve::linear(times.clone(), keys.chunks(names.len()).map(|pose| pose[joint]).collect());
    let mut tracks: Vec<Track> =
        (0..names.len()).map(|joint| Track::new(joint, Channel::Rotation(turning(joint)))).collect();
    tracks.push(Track::new(0, Channel::Translation(Curve::linear(times.clone(), path))));
    let clip = Clip { duration: times[times.len() - 1], tracks, ..Clip::default() };
    let raw = RawScene { nodes: (0..names.len()).map(node).collect(), clips: vec![clip], ..RawScene::default() };
    Scene::new(raw, &mut Notes::default()).unwrap()
}

/// Every joint as it hangs, in a body space of the source's own unit that is turned by `yaw`.
fn body(case: &Vectors, scene: &Scene, yaw: f64) -> (Anatomy, BodyPose, Outline) {
    let up = if case.json["up_axis"] == "z" { DAffine3::from_rotation_x(-TAU / 4.0) } else { DAffine3::IDENTITY };
    let point = |node| Point {
        node,
        tip: None,
        rest: DVec3::ZERO,
        twin: None,
        is_detached: false,
        is_twist: false,
        deforms: true,
    };
    let anatomy = Anatomy {
        points: (0..scene.nodes.len()).map(point).collect(),
        tree: tree(&case.json, "parents"),
        controls: Vec::new(),
        legs: Vec::new(),
        is_facing_doubtful: false,
        to_body: DAffine3::from_rotation_y(yaw) * up,
        floor: 0.0,
        overrides: Overrides::default(),
    };
    let world = scene.world(&scene.rest_pose());
    let (rest, clip) = (BodyPose::of(&anatomy, &world, &world), &scene.clips[0]);
    let mut outline = choices::outline(&case.json, &rest.positions);
    prune(&mut outline, &[poses_of_clip(scene, &anatomy, clip, &clip.frame_times())]);
    assert_eq!(choices::names(&outline), field::<Vec<String>>(&case.json, "kept_after_pruning"));
    if !case.json["subset"].is_null() {
        reduce::to_mixamo(&mut outline);
        assert_eq!(choices::names(&outline), field::<Vec<String>>(&case.json, "subset"));
    }
    (anatomy, rest, outline)
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_rigs() {
    for case in Vectors::all("in.clip_rotation") {
        let statistics: Statistics =
            serde_json::from_value(read_json(&case.path.with_file_name("stats.json")).unwrap()).unwrap();
        let scene = scene(&case);
        let (unturned, rest, outline) = body(&case, &scene, 0.0);
        let puppet = Puppet::of_outline(&scene, &unturned, rest, &outline).unwrap();
        let yaw = puppet.heading.map_or(0.0, |heading| heading.yaw(&puppet.skeleton.rest()).unwrap());
        let (anatomy, rest, outline) = body(&case, &scene, yaw);
        let puppet = Puppet::of_outline(&scene, &anatomy, rest, &outline).unwrap();
        assert_rest(&case, &puppet);
        assert_inputs(&case, &puppet, &statistics);

        let poses = puppet.poses(&scene.clips[0], case.tensors["in.clip_rotation"].dims()[0]);
        let (frames, placement) = puppet.encode(&poses);
        let miss = |ours: f64, key| (ours - field::<f64>(&case.json, key) + TAU / 2.0).rem_euclid(TAU) - TAU / 2.0;
        case.assert_close("yaws", &[miss(yaw, "rest_yaw"), miss(yaw + placement.yaw, "clip_yaw")], &[0.0; 2], 1e-7);
        case.assert_close(
            "clip_origin",
            &placement.origin.to_array(),
            &field::<Vec<f64>>(&case.json, "clip_origin"),
            1e-7,
        );
        let place = |position: &DVec3| DQuat::from_rotation_y(placement.yaw) * *position - placement.origin;
        case.assert_points("clip.position", poses.iter().flat_map(|pose| &pose.positions).map(place).collect(), 1e-7);
        case.assert_frames("clip.features", &frames, 1e-7);
        case.assert_frames(
            "clip.normalised",
            &frames.iter().map(|f| statistics.normalise(f)).collect::<Vec<_>>(),
            1e-6,
        );
        let mut crop = frames[field(&case.json, "crop_start")..][..case.tensors["crop.features"].dims()[0]].to_vec();
        let start = features::yaw(&crop[0]);
        features::realign(&puppet.skeleton, &mut crop, start);
        case.assert_frames("crop.features", &crop, 1e-7);

        let noisy: Vec<Frame> = case.frames("noisy.normalised").iter().map(|frame| statistics.restore(frame)).collect();
        case.assert_frames("noisy.features", &noisy, 1e-7);
        for (name, frames) in [("decode", &frames), ("noisy", &noisy), ("wild", &case.frames("wild.features"))] {
            assert_decoded(&case, &puppet, name, frames);
        }

        let again = puppet.poses(&puppet.clip(&frames, &placement), frames.len());
        let flat =
            |poses: &[BodyPose]| poses.iter().flat_map(|p| &p.positions).flat_map(DVec3::to_array).collect::<Vec<_>>();
        case.assert_close("the round trip", &flat(&again), &flat(&poses[..frames.len()]), 1e-7);
    }
}

fn assert_rest(case: &Vectors, puppet: &Puppet) {
    assert_eq!(puppet.points, field::<Vec<usize>>(&case.json, "order"));
    assert_eq!(puppet.skeleton.tree, tree(&case.json, "model_parents"));
    assert_eq!(puppet.labels, field::<Vec<String>>(&case.json, "labels"));
    assert_eq!(puppet.heading, choices::heading(&case.json["facing"]));
    case.assert_close("scale", &[puppet.scale / field::<f64>(&case.json, "scale")], &[1.0], 1e-7);
    case.assert_close(
        "rest_origin",
        &puppet.placement.origin.to_array(),
        &field::<Vec<f64>>(&case.json, "rest_origin"),
        1e-7,
    );
    case.assert_points("rest.position", puppet.skeleton.rest(), 1e-7);
    case.assert_points("rest.offset", puppet.skeleton.offsets.clone(), 1e-7);
    case.assert_frames("cond.rest_raw", &[puppet.skeleton.rest_frame()], 1e-7);
}

fn assert_inputs(case: &Vectors, puppet: &Puppet, statistics: &Statistics) {
    let (tree, &[joints, columns]) = (&puppet.skeleton.tree, case.tensors["cond.spectral_feats"].dims()) else {
        panic!()
    };
    let inputs = puppet.skeleton.inputs(&vec![vec![0.0]; joints], statistics, columns, &Device::Cpu).unwrap();
    case.assert_frames("cond.tpos_first_frame", &[statistics.normalise(&puppet.skeleton.rest_frame())], 1e-6);
    // These are 32-bit by now.
    case.assert_numbers("cond.tpos_first_frame", numbers(&inputs.rest), 2e-5);
    case.assert_numbers("cond.tpos_first_frame_parents", numbers(&inputs.parent_rest), 2e-5);
    case.assert_numbers("cond.joint_depths", inputs.depths.iter().map(|&depth| depth as f64).collect(), 0.0);
    case.assert_numbers("cond.graph_dist", inputs.graph.distances.into_iter().map(f64::from).collect(), 0.0);
    case.assert_numbers("cond.joint_relations", inputs.graph.relations.into_iter().map(f64::from).collect(), 0.0);

    case.assert_numbers("spectral.eigenvalues", tree.eigenpairs().into_iter().map(|pair| pair.0).collect(), 1e-6);
    let groups: Vec<Vec<usize>> = field(&case.json, "eigen_groups");
    let energy = |row: Vec<f64>| groups.iter().map(move |group| group.iter().map(|k| row[k - 1].powi(2)).sum::<f64>());
    case.assert_numbers("spectral.group_energy", spectrum(tree, joints).into_iter().flat_map(energy).collect(), 1e-6);
    // Within a group, any basis is right.
    let is_simple = |column: usize| groups.iter().all(|group| group.len() == 1 || !group.contains(&(column + 1)));
    let simple =
        |all: Vec<f64>| (0..all.len()).filter(|i| is_simple(i % columns)).map(|i| all[i].abs()).collect::<Vec<_>>();
    case.assert_close(
        "eigenvectors",
        &simple(numbers(&inputs.spectrum)),
        &simple(case.numbers("cond.spectral_feats")),
        1e-6,
    );
}

fn assert_decoded(case: &Vectors, puppet: &Puppet, stem: &str, frames: &[Frame]) {
    let (name, tree) = (|part: &str| format!("{stem}.{part}"), &puppet.skeleton.tree);
    let poses = features::decode(&puppet.skeleton, frames);
    let local = |pose: &BodyPose, j| tree.parent(j).map_or(pose.turns[j], |p| pose.turns[p].inverse() * pose.turns[j]);
    case.assert_turns(
        &name("delta"),
        poses.iter().flat_map(|p| (0..tree.len()).map(move |j| local(p, j))).collect(),
        1e-6,
    );
    case.assert_points(&name("fk"), poses.iter().flat_map(|pose| pose.positions.clone()).collect(), 1e-6);
    let mut direct = Vec::new();
    for (frame, pose) in frames.iter().zip(&poses) {
        let (back, root) = (features::rotation(&frame[0]).transpose(), pose.positions[0]);
        direct.push(root);
        direct.extend(frame[1..].iter().map(|row| back * features::vector(row, POSITION) + root.with_y(0.0)));
    }
    case.assert_points(&name("direct"), direct, 1e-6);

    let (clip, scene, tolerance) = (puppet.clip(frames, &puppet.placement), puppet.scene, 1e-6 / puppet.scale);
    let keyed: Vec<_> = (0..frames.len()).map(|frame| scene.pose(&clip, frame as f64 / FRAME_RATE)).collect();
    case.assert_turns(
        &name("rig_rotation"),
        keyed.iter().flat_map(|pose| &pose.locals).map(|l| l.rotation).collect(),
        1e-6,
    );
    let root = keyed.iter().map(|pose| pose.locals[puppet.node(0)].translation);
    case.assert_points(&name("rig_root_translation"), root.collect(), tolerance);
    let world = keyed.iter().flat_map(|pose| scene.world(pose)).map(|matrix| matrix.translation);
    case.assert_points(&name("rig_world"), world.collect(), tolerance);
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_statistics() {
    let cases = Vectors::all("in.clip_rotation");
    let Some(first) = cases.first() else { return };
    let whole = cases.iter().filter(|case| case.json["subset"].is_null());
    let clips: Vec<Vec<Frame>> = whole.map(|case| case.frames("clip.features")).collect();
    let ours = Statistics::of(&clips.iter().map(|frames| frames.iter().collect()).collect::<Vec<_>>());
    let theirs = serde_json::from_value(read_json(&first.path.with_file_name("stats.json")).unwrap()).unwrap();
    let flat = |all: Statistics| [all.mean_root, all.std_root, all.mean_local, all.std_local].concat();
    first.assert_close("statistics", &flat(ours), &flat(theirs), 1e-7);
}
