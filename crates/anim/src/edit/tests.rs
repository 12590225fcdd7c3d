use glam::{DAffine3, DQuat, DVec3, Vec3};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rigline_scene::{BlendShape, Channel, Curve, Interpolation, ShapeOffsets, Track, Transform};
use rigline_testing::{biped, edited, fixture, placed, skeleton};

use super::{tracks::Value, *};
use crate::{
    anatomy::MIRROR,
    check::{Settings, check_clip},
    motion::{
        Intent, Playback, clip_of_poses,
        testing::{RATE, SPEED, Walker, walk},
    },
};

fn try_edit(scene: &Scene, clip: &Clip, edits: &str) -> Result<Clip> {
    let (mut clip, overrides) = (clip.clone(), Overrides::default());
    Editor::new(scene, &overrides).edit(&mut clip, &serde_saphyr::from_str(edits).unwrap(), &mut Notes::default())?;
    scene.clone().set_clip(clip.clone()).unwrap();
    Ok(clip)
}

fn edit(scene: &Scene, clip: &Clip, edits: &str) -> Clip {
    try_edit(scene, clip, edits).unwrap()
}

fn with_clip(scene: &Scene, name: &str, clip: Clip) -> Scene {
    edited(scene.clone(), |raw| raw.clips.push(Clip { name: name.into(), ..clip }))
}

fn world(scene: &Scene, clip: &Clip, frame: usize) -> Vec<DAffine3> {
    scene.world(&scene.pose(clip, frame as f64 / clip.rate()))
}

fn node(scene: &Scene, name: &str) -> usize {
    scene.nodes.iter().position(|node| node.name == name).unwrap()
}

/// Whether `a` is on each of its frames as `b` is on the frame that `frame_of_b` gives.
fn plays_as(scene: &Scene, a: &Clip, b: &Clip, frame_of_b: impl Fn(usize) -> usize) -> bool {
    let is_same =
        |f| world(scene, a, f).iter().zip(world(scene, b, frame_of_b(f))).all(|(a, b)| a.abs_diff_eq(b, 1e-6));
    (0..a.frame_times().len()).all(is_same)
}

fn findings(scene: &Scene, clip: &Clip) -> Vec<String> {
    let anatomy = Anatomy::of(scene, None).unwrap();
    check_clip(scene, Some(&anatomy), clip, &Settings::default()).iter().map(ToString::to_string).collect()
}

fn event_frames(clip: &Clip) -> Vec<(String, usize)> {
    events_of(clip).into_iter().map(|event| (event.name, (event.time * clip.rate()).round() as usize)).collect()
}

fn vector(random: &mut ChaCha8Rng) -> DVec3 {
    DVec3::from([0; 3].map(|_| random.random_range(-0.5..0.5)))
}

/// A second of sparse keys of every kind of interpolation, on most of the joints.
fn random_clip(scene: &Scene, seed: u64) -> Clip {
    fn curve<T: Value>(random: &mut ChaCha8Rng, rest: T, size: f64) -> Curve<T> {
        let frames: Vec<u8> = (0..=30).filter(|&frame| frame == 12 || random.random_bool(0.2)).collect();
        let mut value = || rest.changed(vector(random) * size);
        let values: Vec<T> = frames.iter().map(|_| value()).collect();
        let slopes = frames.iter().map(|_| [0; 2].map(|_| value() + rest * -1.0)).collect();
        let kinds = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic(slopes)];
        let times = frames.iter().map(|&frame| f64::from(frame) / 30.0).collect();
        Curve { times, values, interpolation: kinds[random.random_range(0..3)].clone() }
    }
    let (random, mut tracks) = (&mut ChaCha8Rng::seed_from_u64(seed), Vec::new());
    for (node, rest) in scene.nodes.iter().map(|node| node.rest).enumerate().filter(|(n, _)| scene.nodes[*n].is_joint) {
        let channels = [
            Channel::Rotation(curve(random, rest.rotation, 1.0)),
            Channel::Translation(curve(random, rest.translation, 0.1)),
            Channel::Scale(curve(random, rest.scale, 0.1)),
        ];
        tracks
            .extend(channels.into_iter().filter(|_| random.random_bool(0.7)).map(|channel| Track::new(node, channel)));
    }
    Clip { duration: 1.0, frame_rate: Some(30.0), tracks, ..Clip::default() }
}

/// The same body with no names, and with any axes on each joint.
fn scrambled(scene: Scene, seed: u64) -> Scene {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let turned = |world: DAffine3| world * DAffine3::from_quat(DQuat::from_scaled_axis(vector(random) * 6.0));
    let world: Vec<DAffine3> = scene.world(&scene.rest_pose()).into_iter().map(turned).collect();
    edited(scene, |raw| {
        for (index, node) in raw.nodes.iter_mut().enumerate() {
            node.name = format!("joint{index}");
            node.rest =
                Transform::from_matrix(node.parent.map_or(DAffine3::IDENTITY, |p| world[p]).inverse() * world[index]);
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn mirroring_twice_gives_the_clip_back(seed: u64, droop in 0.0..0.4_f64) {
        let lopsided = edited(biped(), |raw| raw.nodes[node(&biped(), "arm_l")].rest.rotation = DQuat::from_rotation_z(-droop));
        for scene in [scrambled(biped(), seed), lopsided] {
            let clip = random_clip(&scene, seed);
            let mirrored = edit(&scene, &clip, "mirror: true");
            prop_assert!(!plays_as(&scene, &mirrored, &clip, |frame| frame));
            prop_assert!(plays_as(&scene, &edit(&scene, &mirrored, "mirror: true"), &clip, |frame| frame));
        }
    }

    #[test]
    fn a_mirrored_joint_is_where_the_mirror_shows_its_twin(seed: u64, reflects: bool) {
        let (plain, scale) = (biped(), if reflects { MIRROR } else { DVec3::ONE } * 0.01);
        let scene = placed(scrambled(biped(), seed), 0.0, scale, DVec3::ZERO);
        let mut clip = random_clip(&scene, seed);
        clip.tracks.retain(|track| !matches!(track.channel, Channel::Scale(_)));
        let [before, after] = [&clip, &edit(&scene, &clip, "mirror: true")].map(|clip| world(&scene, clip, 17));
        for (joint, own) in plain.nodes.iter().enumerate() {
            let twin = own.name.strip_suffix("_l").map_or(joint, |stem| node(&plain, &format!("{stem}_r")));
            let is_checked = !own.name.ends_with("_r");
            prop_assert!(!is_checked || after[joint].translation.distance(before[twin].translation * MIRROR) < 1e-9);
        }
    }

    #[test]
    fn reversing_plays_backwards_and_twice_gives_the_clip_back(seed: u64) {
        let (scene, clip) = (biped(), random_clip(&biped(), seed));
        let reversed = edit(&scene, &clip, "reverse: true");
        prop_assert!(plays_as(&scene, &reversed, &clip, |frame| 30 - frame));
        prop_assert!(plays_as(&scene, &edit(&scene, &reversed, "reverse: true"), &clip, |frame| frame));
    }

    #[test]
    fn trimmed_frames_equal_the_sources(seed: u64, first in 0..=30_usize, more in 0..=30_usize) {
        let (scene, clip, last) = (biped(), random_clip(&biped(), seed), (first + more).min(30));
        let trimmed = edit(&scene, &clip, &format!("trim: '{first}:{last}'"));
        prop_assert_eq!(trimmed.frame_times().len(), last - first + 1);
        prop_assert!(plays_as(&scene, &trimmed, &clip, |frame| frame + first));
    }

    #[test]
    fn a_slower_clip_has_the_same_poses_later(seed: u64) {
        let (scene, clip) = (biped(), random_clip(&biped(), seed));
        prop_assert!(plays_as(&scene, &clip, &edit(&scene, &clip, "speed: 0.5"), |frame| 2 * frame));
    }

    #[test]
    fn base_plus_additive_gives_the_clip(seed: u64, pose in proptest::option::of(0..=30_usize)) {
        let rig = scrambled(biped(), seed);
        let (scene, clip) = (with_clip(&rig, "base", random_clip(&rig, !seed)), random_clip(&rig, seed));
        let additive = edit(&scene, &clip, &pose.map_or("additive: base".into(), |frame| format!("additive: 'base:{frame}'")));
        for frame in 0..=30 {
            let at = |clip, frame: usize| scene.pose(clip, frame as f64 / 30.0).locals;
            let (base, added, goal) = (at(&scene.clips[0], pose.unwrap_or(frame)), at(&additive, frame), at(&clip, frame));
            for (index, rest) in scene.nodes.iter().map(|node| node.rest).enumerate() {
                let sum = Transform {
                    translation: base[index].translation + added[index].translation - rest.translation,
                    rotation: base[index].rotation * rest.rotation.inverse() * added[index].rotation,
                    scale: base[index].scale * added[index].scale / rest.scale,
                };
                prop_assert!(sum.matrix().abs_diff_eq(goal[index].matrix(), 1e-9));
            }
        }
    }
}

#[test]
fn blend_shapes_change_sides_by_name_or_by_what_they_move() {
    let scene = edited(fixture("humanoid"), |raw| {
        let mesh = &mut raw.meshes[0];
        for (name, side) in [("a", 1.0), ("b", -1.0), ("winkLeft", 0.0), ("winkRight", 0.0)] {
            mesh.shapes.push(BlendShape { name: name.into(), weight: 0.0 });
            for surface in &mut mesh.surfaces {
                let vertices: Vec<u32> =
                    (0..).zip(&surface.positions).filter(|(_, p)| p.x * side > 0.3).map(|v| v.0).collect();
                let positions = vec![Vec3::X * side * 0.1; vertices.len()];
                surface.shapes.push(ShapeOffsets { vertices, positions, normals: Vec::new() });
            }
        }
    });
    let skin = scene.nodes.iter().position(|node| node.mesh == Some(0)).unwrap();
    let track = |shape, weight| Track::new(skin, Channel::Weight { shape, curve: tracks::held(weight) });
    let clip = Clip { tracks: vec![track(0, 0.5), track(3, 1.0)], ..Clip::default() };
    assert_eq!(scene.pose(&edit(&scene, &clip, "mirror: true"), 0.0).weights[skin], [0.0, 0.5, 1.0, 0.0]);
}

#[test]
fn every_fixture_has_a_mirror_plane_and_a_crooked_rig_has_none() {
    for scene in ["humanoid", "quadruped", "bird", "fish", "snake", "insect", "lamp"].map(fixture) {
        edit(&scene, &random_clip(&scene, 1), "mirror: true");
    }
    let crooked = skeleton(&[
        ("a", "", [0.0, 0.0, 0.0]),
        ("b", "a", [0.0, 1.0, 0.0]),
        ("c", "b", [1.0, 1.0, 0.0]),
        ("d", "c", [1.0, 1.2, 1.0]),
    ]);
    let clip = Clip { name: "swing".into(), ..random_clip(&crooked, 1) };
    assert!(
        try_edit(&crooked, &clip, "mirror: true").unwrap_err().cause.starts_with("clip `swing`: its rig has no mirror")
    );
}

/// A walk whose pace and lean drift, so that no two strides are the same. It starts at `start`, turned by `turn`.
fn take(Walker { scene, anatomy }: &Walker, start: DVec3, turn: f64) -> Clip {
    let mut poses = walk(anatomy, 1.0);
    for (frame, pose) in poses.iter_mut().enumerate() {
        let chest = anatomy.point_of(node(scene, "chest")).unwrap();
        crate::motion::rotate(anatomy, pose, chest, DQuat::from_rotation_x(frame as f64 * 0.003));
        pose.turn(DQuat::from_rotation_y(turn));
        pose.shift(start);
    }
    let mut clip = clip_of_poses(scene, anatomy, &poses, RATE);
    time::stretch(&mut clip, 1.015);
    clip
}

#[test]
fn a_loop_is_one_stride_closed_in_pose_and_speed() {
    let walker = Walker::on(biped());
    let (scene, hips) = (&walker.scene, node(&walker.scene, "hips"));
    let looped = edit(scene, &take(&walker, DVec3::X, 1.0), "{ find_loop: true, recentre: true }");
    let last = looped.frame_times().len() - 1;
    assert!((30..=31).contains(&last) && Intent::of(&looped).is_loop);
    assert_eq!(findings(scene, &looped), [""; 0]);
    let [start, second, next_to_last, end] = [0, 1, last - 1, last].map(|frame| world(scene, &looped, frame));
    let travel = end[hips].translation - start[hips].translation;
    assert!(start[hips].translation.with_y(0.0).length() < 1e-6 && travel.normalize().distance(DVec3::Z) < 1e-3);
    for joint in hips..scene.nodes.len() {
        let [start, second, next_to_last, end] =
            [&start, &second, &next_to_last, &end].map(|all| all[joint].translation);
        assert!((start + travel).distance(end) < 1e-6 && (second - start).distance(end - next_to_last) < 0.015);
    }
}

#[test]
fn a_closed_cycle_keeps_its_keys_and_a_take_that_never_repeats_has_no_loop() {
    let walker = Walker::on(biped());
    let stride = edit(&walker.scene, &walker.walk(0.0, |_, _| ()), "trim: '0:30'");
    let looped = edit(&walker.scene, &stride, "find_loop: true");
    assert!(
        Intent::of(&looped).is_loop && looped.tracks.iter().zip(&stride.tracks).all(|(a, b)| a.channel == b.channel)
    );
    assert!(!Intent::of(&edit(&walker.scene, &looped, "trim: '0:20'")).is_loop, "a part of a loop is no loop");
    let error = try_edit(&walker.scene, &stride, "{ trim: '0:17', find_loop: true }").unwrap_err();
    assert!(error.cause.contains("`walk_loop`: it has no cycle"), "{error}");
}

#[test]
fn recentring_puts_a_travelling_root_on_the_origin_at_rest() {
    let walker = Walker::on(biped());
    let (scene, mut clip) = (&walker.scene, take(&walker, DVec3::new(2.0, 0.0, -1.0), 2.5));
    crate::motion::repair(scene, &walker.anatomy, &mut clip, &[crate::motion::Repair::ExtractRootMotion]).unwrap();
    let (centred, goal) = (edit(scene, &clip, "recentre: true"), take(&walker, DVec3::ZERO, 0.0));
    assert!(world(scene, &centred, 0)[0].abs_diff_eq(DAffine3::IDENTITY, 1e-6));
    assert!(
        world(scene, &centred, 80)[1..].iter().zip(&world(scene, &goal, 80)[1..]).all(|(a, b)| a.abs_diff_eq(*b, 1e-3))
    );
}

#[test]
fn a_join_goes_on_in_step_with_planted_feet() {
    let walker = Walker::on(biped());
    let elsewhere = edit(&walker.scene, &take(&walker, DVec3::X * 3.0, 2.0), "{ trim: '11:', markers: [bell=60] }");
    let scene = with_clip(&walker.scene, "next", elsewhere);
    let joined = edit(&scene, &walker.walk(1.0, |_, _| ()), "join: next");
    assert_eq!(findings(&scene, &joined), [""; 0]);
    assert!(Playback::new(&scene, &walker.anatomy, &joined).contacts.longest_slide() < 0.005);
    assert!((ground_speed(&scene, &walker.anatomy, &joined) / (SPEED * 1.7) - 1.0).abs() < 0.03);
    assert_eq!(event_frames(&joined)[0].1, joined.frame_times().len() - 1 - 31);
}

#[test]
fn joining_the_halves_of_a_clip_gives_it_back() {
    let walker = Walker::on(biped());
    let clip = walker.walk(1.0, |_, _| ());
    let scene = with_clip(&walker.scene, "rest", edit(&walker.scene, &clip, "trim: '38:'"));
    let joined = edit(&scene, &clip, "{ trim: ':38', join: rest }");
    assert_eq!(joined.frame_times().len(), 91);
    assert!(crate::motion::drift([(&scene, Some(&clip)), (&scene, Some(&joined))]).all(|metres| metres < 0.005));
}

#[test]
fn cycles_are_blended_in_phase() {
    let walker = Walker::on(biped());
    let clip = walker.walk(1.0, |_, _| ());
    let scene = with_clip(&walker.scene, "fast", edit(&walker.scene, &clip, "{ trim: '15:', speed: 1.5 }"));
    let blended = edit(&scene, &clip, "blend: { with: fast, weight: 0.6 }");
    assert_eq!((blended.frame_times().len(), findings(&scene, &blended)), (25, Vec::new()));
    let lift = |clip: &Clip| {
        (0..25).map(|frame| world(&scene, clip, frame)[node(&scene, "toe_l")].translation.y).fold(0.0, f64::max)
    };
    assert!(lift(&blended) > 0.9 * lift(&clip), "out of phase, the steps would cancel");
}

#[test]
fn a_part_of_the_body_is_blended_over_a_loop_that_repeats() {
    let walker = Walker::on(biped());
    let stride = edit(&walker.scene, &walker.walk(1.0, |_, _| ()), "find_loop: true");
    let scene = with_clip(&walker.scene, "bow", Clip { name: String::new(), ..walker.unclosed() });
    let blended = edit(&scene, &stride, "blend: { with: bow, weight: 1, joints: [spine] }");
    let turn = |clip: &Clip, joint, time| scene.pose(clip, time).locals[node(&scene, joint)].rotation;
    assert!(turn(&blended, "chest", 2.5).angle_between(turn(&scene.clips[0], "chest", 2.5)) < 1e-6);
    assert!(turn(&blended, "knee_l", 2.5).angle_between(turn(&stride, "knee_l", 0.5)) < 1e-6);
    assert!((ground_speed(&scene, &walker.anatomy, &blended) - SPEED * 1.7).abs() < 1e-6);
}

#[test]
fn events_go_with_their_moments() {
    let Walker { scene, anatomy } = &Walker::on(biped());
    let mut clip = edit(scene, &Walker::on(biped()).walk(1.0, |_, _| ()), "markers: [punch_left=40, late=80]");
    add_footsteps(scene, anatomy, &mut clip);
    let named =
        |clip: &Clip, name: &str| Vec::from_iter(event_frames(clip).into_iter().filter(|e| e.0 == name).map(|e| e.1));
    assert_eq!([named(&clip, "footstep_left"), named(&clip, "footstep_right")], [[0, 30, 60], [15, 45, 75]]);
    let changed = edit(scene, &clip, "{ trim: '10:70', mirror: true, speed: 0.5 }");
    assert_eq!([named(&changed, "punch_right"), named(&changed, "late")], [vec![60], vec![]]);
    assert_eq!(named(&changed, "footstep_right"), [40, 100]);
    let reversed = edit(scene, &clip, "reverse: true");
    assert_eq!((named(&reversed, "late"), named(&reversed, "footstep_left")), (vec![10], vec![12, 42, 72]));
}
